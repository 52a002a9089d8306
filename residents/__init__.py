"""The home, its rooms and residents, its users, consent and the audit log."""
