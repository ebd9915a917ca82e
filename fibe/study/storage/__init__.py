"""A study as a folder of files. docs/storage.md defines the format."""
