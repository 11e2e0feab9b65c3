"""What only SQLite needs: its file, its lock, and an index in memory."""
