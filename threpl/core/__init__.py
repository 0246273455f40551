"""Storages, tensors and their operations. Counts from 0, and knows nothing of Lua."""
