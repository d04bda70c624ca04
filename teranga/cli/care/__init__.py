"""Wires the settings to data care."""
