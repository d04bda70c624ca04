"""One provider a file: verify, parse, send."""
