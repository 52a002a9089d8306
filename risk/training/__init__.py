"""Training and cross-validation. It needs scikit-learn, so the server runs it only in a child process."""
