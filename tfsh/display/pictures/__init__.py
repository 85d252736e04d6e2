"""Plots and images: their data, how a terminal shows them, and how they become files."""
