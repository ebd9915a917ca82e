"""Reading, checking and cleaning a table of patients."""
