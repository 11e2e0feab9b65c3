"""The tables and queries of passwords, keys and OAuth."""
