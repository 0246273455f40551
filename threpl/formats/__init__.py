"""Tensors as text, and the `.t7` file format."""
