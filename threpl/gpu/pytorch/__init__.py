"""A PyTorch device behind the Cuda types.

The core and the light kernels run on it as they are written, through `arrays.py`. The modules that `engine.py` lists
override a function where PyTorch has one kernel for it. Whatever is left makes a trip to the host.
"""
