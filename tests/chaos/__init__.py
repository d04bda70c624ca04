"""`make chaos`: messages through real processes that are killed at random."""
