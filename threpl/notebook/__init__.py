"""The Jupyter kernel. `python -m threpl.notebook` is what Jupyter starts."""
