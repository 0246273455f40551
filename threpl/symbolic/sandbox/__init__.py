"""Where Theano keeps its second random generator."""
