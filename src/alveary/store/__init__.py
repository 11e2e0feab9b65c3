"""Tables, queries, migrations and dialects. All SQL lives here."""
