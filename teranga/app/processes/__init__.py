"""Starts, admits and supervises the processes of one host."""
