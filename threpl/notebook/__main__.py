import os
import sys

# The notebook's folder comes first on the path, and a `random.py` there would break the kernel.
if sys.path[0] == os.getcwd():
    del sys.path[0]

from threpl.notebook.kernel import main

main()
