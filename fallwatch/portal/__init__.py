"""What joins several apps: the board, the family app, reports, the API, export and erasure."""
