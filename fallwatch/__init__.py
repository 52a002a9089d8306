"""Settings, URLs, the server and the command line."""
