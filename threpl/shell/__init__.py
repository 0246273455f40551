"""The evaluator, and the prompt, pipe and documents that feed it."""
