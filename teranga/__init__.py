"""Teranga, a support assistant for small shops."""
