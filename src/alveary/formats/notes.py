"""A Markdown note, as basic-memory, Obsidian or a person writes it."""

import re

from alveary.formats.fields import paragraphs, split_tags
from alveary.formats.markdown import Page, list_items
from alveary.formats.records import Record
from alveary.formats.source import Source
from alveary.formats.times import Times

# Neither a checkbox, a link nor a [[relation]].
_OBSERVATION = re.compile(r"\s*[-*+]\s+\[(?![ xX-]\])[^\[\]]+\]\s")
_HASHTAG = re.compile(r"(?<=\s)#(?!\d+\b)(\w[\w/-]*)")
_LOCAL = Times(local=True)


def read(source: Source, page: Page) -> Record:
    kind = page.text("type")
    return source.record(
        source.at(1),
        paragraphs(page.text("title"), page.body),
        key=page.text("permalink") or str(source.key_path.with_suffix("")),
        tags=[*split_tags(page.fields.get("tags")), "" if kind == "note" else kind, *_observed_tags(page.body)],
        created=page.text("created"),
        updated=page.text("modified"),
        times=_LOCAL,
    )


def _observed_tags(body: str) -> list[str]:
    lines = body.split("\n")
    tagged = {number for number, line in enumerate(lines) if "#" in line and _OBSERVATION.match(line)}
    # Only a parse tells an item from the same line in a code fence, and most notes can do without one.
    starts = (item.start for item in list_items(body, nested=True)) if tagged else ()
    return [tag for start in starts if start in tagged for tag in _HASHTAG.findall(lines[start])]
