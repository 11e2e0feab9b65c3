"""Hybrid search: text becomes terms and vectors, and a query becomes ranked passages."""
