"""From stored readings to stored scores."""
