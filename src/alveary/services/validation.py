"""What a memory may hold."""

import re
from collections.abc import Iterable

from alveary import limits
from alveary.errors import InvalidInput
from alveary.services.credentials import refuse_credentials
from alveary.store.records import OPEN_SPACE, Content
from alveary.text import check_text

_MEDIA_TYPE = re.compile(r"[\w.+-]{1,64}/[\w.+-]{1,128}(\s*;[ -~]{1,128})?", re.ASCII)


def clean_tags(tags: Iterable[str]) -> list[str]:
    """Without blanks and repeats, in the order given."""
    cleaned = list(dict.fromkeys(filter(None, map(str.strip, tags))))
    if len(cleaned) > limits.TAG_COUNT:
        raise InvalidInput(f"There are {len(cleaned):,} tags, and the limit is {limits.TAG_COUNT}. Use fewer.")
    for tag in cleaned:
        check_text("A tag", tag, limits.TAG_CHARS)
    return cleaned


def check_references(name: str, references: list[str]) -> None:
    """A message's refs, or a capsule's receipts."""
    if len(references) > limits.REFERENCE_COUNT:
        raise InvalidInput(f"There are {len(references):,} {name}, and the limit is {limits.REFERENCE_COUNT}.")
    for reference in references:
        check_text(f"One of the {name}", reference, limits.REFERENCE_CHARS)


def check_sizes(key: str | None, title: str | None, value: str, data: bytes | None = None) -> None:
    """The quick checks, to run before any work on the text."""
    if key is not None:
        check_text("The key", key, limits.KEY_CHARS)
        if not key.strip():
            raise InvalidInput("The key is blank. Give a short name, such as 'test-command'.")
    check_text("The title", title or "", limits.TITLE_CHARS)
    if len(value) <= limits.VALUE_BYTES:
        check_text("The value", value)
    size = len(data) if data is not None else len(value.encode("utf-8", "surrogatepass"))
    if size > limits.VALUE_BYTES:
        raise InvalidInput(
            f"The value is {size:,} bytes, and the limit is 10 MiB. Split it, or store where to find it."
        )
    if not size:
        raise InvalidInput("The value is empty. Give the text or data to remember.")


def check_content(key: str | None, content: Content) -> None:
    check_sizes(key, content.title, content.value, content.data)
    if content.content_type is not None and not _MEDIA_TYPE.fullmatch(content.content_type):
        raise InvalidInput("'content_type' must be a media type, such as image/png or application/pdf.")
    if content.space == OPEN_SPACE:
        blob_text = content.data.decode("latin-1") if content.data else None
        refuse_credentials(key, content.title, *content.tags, content.value, content.content_type, blob_text)
