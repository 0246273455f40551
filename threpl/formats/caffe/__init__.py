"""Caffe's models, in both of its layer formats."""
