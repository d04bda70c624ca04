"""Data care: backup and restore, export and erasure of one customer, and retention."""
