"""Policies, incidents, escalation, deliveries and the post-fall record."""
