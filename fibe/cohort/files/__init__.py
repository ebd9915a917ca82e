"""The parts of `read_table`: a module per file format, and what the formats share."""
