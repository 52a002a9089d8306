"""Runs everything in one process, or one role in each of many."""
