"""Other programs' files of arrays. Each format has one reader, for the Lua packages and the command line alike."""
