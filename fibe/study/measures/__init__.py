"""The measures of a finished study, computed from its findings alone."""
