"""The plots, the summary and the HTML report of a study."""
