"""The arithmetic of nn layers and of images, on NumPy arrays."""
