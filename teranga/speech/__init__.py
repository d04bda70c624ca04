"""Turns voice notes into text."""
