"""Runs everything in one process."""
