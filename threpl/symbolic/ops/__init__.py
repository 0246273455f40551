"""The operations, by family. `graph.Op` says how one is declared."""
