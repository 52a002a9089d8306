"""Cameras, their streams, and what watches them."""
