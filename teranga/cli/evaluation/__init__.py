"""`teranga eval`: cases through the real graph."""
