"""Rebuilds the shipped heads. The only part of Fallwatch that needs torch."""
