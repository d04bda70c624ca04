"""Plain types that every other part shares."""
