"""Feature selectors with the scikit-learn interface."""
