"""Readings, the models that judge them, and each resident's daily fall-risk score."""
