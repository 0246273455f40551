"""The arithmetic of the `image` package. An image is height x width, after any number of planes.

Torch7 computes positions, and some pixels even of double images, in single precision. These
kernels round at the same steps, which is why `float32` appears so often.
"""
