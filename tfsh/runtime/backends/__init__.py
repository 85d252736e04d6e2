"""The devices beyond the CPU. Each module is imported only when its device is wanted."""
