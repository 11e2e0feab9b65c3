"""What the HTTP doors share: the server's address, bearer credentials, the rate limit and the shape of a refusal."""
