"""Benchmarks that drive Alveary and its peers as their users do. Run `python -m benchmarks --help`."""
