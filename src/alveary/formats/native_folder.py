"""Our Markdown export: a folder for each vault, and a file for each memory."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import yaml

from alveary import limits
from alveary.formats import native
from alveary.formats.faults import BadRecord, Unreadable
from alveary.formats.markdown import split_front_matter
from alveary.formats.native import Entry
from alveary.formats.records import Exported, Items, Skip, Vaults
from alveary.formats.source import Source

_MARK = "alveary"
_MARKED = re.compile(rf"\s*---[ \t]*\n(?:(?!---).*\n)*?{_MARK}: *\d+ *\n")
_EXTENSIONS = {"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "application/pdf": ".pdf"}
"""Only what is safe to open with a click, since an agent chose the type."""
_ATTACHMENT = re.compile(rf"(.+)\.blob({'|'.join(map(re.escape, _EXTENSIONS.values()))})?")
_SLUG_BYTES = 80


def files_of(entry: Entry, *, private: bool) -> Iterator[tuple[PurePosixPath, bytes]]:
    """Paths inside the export. The id makes each unique on any disk, and the prefix keeps Windows' names away."""
    name = f"{_slug(entry.key or entry.title or entry.value)}-{entry.id}".lstrip("-")
    path = PurePosixPath(f"vault-{_slug(entry.vault)}", f"{name}.md")
    fields = entry.model_copy(update={"value": "", "data": None}).dump()
    fields = {_MARK: native.VERSION, **fields, "private": private}
    front = yaml.dump(fields, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**30)
    yield path, f"---\n{front}---\n{entry.value}\n".encode()
    if entry.data is not None:
        yield path.with_suffix(_attachment_suffix(entry.content_type or "")), entry.data


def recognises(source: Source) -> bool:
    return source.suffix == ".md" and _MARKED.match(source.head()) is not None


def is_attachment(path: Path) -> bool:
    found = _ATTACHMENT.fullmatch(path.name)
    return found is not None and path.with_name(f"{found[1]}.md").is_file()


def read(source: Source) -> Items:
    text = source.text(exact=True)
    if text.partition("\n")[0].endswith("\r"):
        # An editor or git has changed every line end, so those in the text are not the memory's own.
        text = text.replace("\r\n", "\n")
    block, body = split_front_matter(text) or ("", "")
    try:
        fields = yaml.safe_load(block)
    except (yaml.YAMLError, RecursionError, ValueError):
        fields = None
    if not isinstance(fields, dict) or not isinstance(fields.get("private"), bool):
        raise Unreadable("Its front matter is not valid YAML, or no longer says whether the vault is private.")
    native.check_version(fields.get(_MARK))
    content_type = fields.get("content_type")
    content = {"data": _attachment(source, content_type)} if content_type else {"value": body.removesuffix("\n")}
    try:
        entry = native.load(Entry, {**fields, **content})
    except BadRecord as error:
        yield Skip(source.at(1), "invalid", str(error))
        return
    yield Vaults(source.at(1), {entry.vault: fields["private"]})
    yield Exported(source.at(1), entry)


def _attachment(source: Source, content_type: object) -> bytes:
    """Found by the note's own name and never through a link, so that a note cannot pull in some other file."""
    path = source.path.with_suffix(_attachment_suffix(str(content_type)))
    if not path.is_file() or path.is_symlink():
        raise Unreadable(f"Its data, {path.name}, is not beside it.")
    with path.open("rb") as file:
        return file.read(limits.VALUE_BYTES + 1)


def _attachment_suffix(content_type: str) -> str:
    return ".blob" + _EXTENSIONS.get(content_type.partition(";")[0].strip().lower(), "")


def _slug(text: str) -> str:
    words = "-".join(re.findall(r"[^\W_]+", text[:_SLUG_BYTES].lower()))
    cut = words.encode()[:_SLUG_BYTES].decode(errors="ignore").rstrip("-")
    return os.fsdecode(cut.encode())  # UTF-8 on disk, whatever the locale.


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        """Only double quotes keep every control character, and keep a text on one line."""
        return self.represent_scalar("tag:yaml.org,2002:str", text, None if text.isprintable() else '"')


_Dumper.add_representer(str, _Dumper.represent_text)
