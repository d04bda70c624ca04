"""The `teranga` command."""
