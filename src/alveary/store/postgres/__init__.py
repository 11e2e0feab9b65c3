"""What only PostgreSQL needs: its locks, its wake-ups, and retrieval with pgvector."""
