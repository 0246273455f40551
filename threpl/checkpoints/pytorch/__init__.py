"""Saved nn models as PyTorch source. `rules/` says what each layer becomes.

Only `running.py` and `exporting.py` need PyTorch.
"""
