"""Ops on images, whose axes are [height, width, channels], with or without a batch in front."""
