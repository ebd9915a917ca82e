"""The named models, and the estimators of our own behind some of them."""
