"""The parts of gnuplot's language that Torch scripts use, read into the figure model."""
