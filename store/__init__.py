"""The SQLite file and the file formats."""
