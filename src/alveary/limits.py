"""The stated limits, in one place."""

VALUE_BYTES = 10 * 1024 * 1024
KEY_CHARS = 512
TITLE_CHARS = 512
TAG_COUNT = 50
TAG_CHARS = 128
QUERY_CHARS = 4_000
REASON_CHARS = 1_000
SUMMARY_CHARS = 8_000
FIELD_CHARS = 4_000
LABEL_CHARS = 128
REFERENCE_COUNT = 20
REFERENCE_CHARS = 500
CAPSULE_DAYS = 3_650
TTL_SECONDS = 100 * 365 * 24 * 3600

WAITING_CALLS = 1_000
"""How many calls a door lets wait on the board at once."""

REPLY_BYTES = 31_000
"""What a reply's content may take, leaving room for its envelope below 32 KB."""


def clamp(count: int, most: int) -> int:
    return max(1, min(count, most))
