"""A study: its settings, runs, validation loop, result and storage."""
