"""Real processes and stand-in providers, for the tests, the chaos run and the benchmark."""
