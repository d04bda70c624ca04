"""The shop's files as searchable passages, and the local models."""
