"""The models that turn one day's inputs into a score. Nothing here uses Django or scikit-learn."""
