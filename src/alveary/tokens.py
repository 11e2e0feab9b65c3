"""Public ids, and secrets that are shown once and kept only as hashes."""

import base64
import hashlib
import secrets


def new_id(prefix: str) -> str:
    return _id(prefix, secrets.token_bytes(10))


def id_from(prefix: str, seed: str) -> str:
    """The same id for the same seed."""
    return _id(prefix, bytes.fromhex(fingerprint(seed)))


def new_secret(kind: str) -> str:
    """`kind` is lower-case letters. The fixed shape lets the credential check spot a secret in stored text."""
    return f"alv_{kind}_{secrets.token_hex(24)}"


def fingerprint(data: str | bytes) -> str:
    """A fast hash is enough for secrets of 192 random bits."""
    return hashlib.sha256(data.encode("utf-8", "surrogatepass") if isinstance(data, str) else data).hexdigest()


def _id(prefix: str, bits: bytes) -> str:
    return f"{prefix}_{base64.b32encode(bits).decode().lower()[:12]}"
