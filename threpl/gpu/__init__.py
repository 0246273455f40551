"""What stands behind the Cuda types: a PyTorch device, or for --cpu-as-gpu, NumPy.

Only `pytorch/` imports PyTorch, and only `choosing.open_device` imports that.
"""
