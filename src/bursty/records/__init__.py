"""Users' files, in and out: a reader and a writer for each format, and the choice of columns."""
