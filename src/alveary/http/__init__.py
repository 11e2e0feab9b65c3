"""What the HTTP doors share: the server's address, bearer credentials and the shape of a refusal."""
