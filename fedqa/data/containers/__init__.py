"""One module for each type of file. Each turns a file's bytes into records."""
