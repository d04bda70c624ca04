"""Data care: its tests, and `python -m tests.care`, which takes a backup under load."""
