"""RQ slots, the turn, delivery and timers."""
