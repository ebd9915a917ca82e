"""What the report says: a summary dict, which `fibe.report` renders."""
