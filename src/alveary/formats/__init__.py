"""Files in and out: a reader for each format that `import` knows, and the writers of `export`. No store access."""
