"""The templates. Whatever they print is escaped, and characters that hide or reorder text are spelled out."""

import csv
import io
import re
import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from alveary import clock, diff, limits
from alveary.caller import HUMAN
from alveary.project import short_name
from alveary.store.records import PICTURES
from alveary.text import check_text, excerpt, plural, printable

"""The blobs that are shown in place. SVG is not among them, since it can hold script."""

_HUES = 7


def render(template: str, **context: object) -> str:
    return _environment().get_template(template).render(context)


def compile_templates() -> None:
    for name in _environment().list_templates():
        _environment().get_template(name)


@cache
def static_files() -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in Path(__file__).with_name("static").iterdir()}


def link(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value}
    return f"{path}?{urlencode(given)}" if given else path


def tag_line(tags: Sequence[str]) -> str:
    """Tags with commas between them. One that holds a comma is quoted, as in CSV."""
    return ", ".join('"' + tag.replace('"', '""') + '"' if re.search('[,"]', tag) else tag for tag in tags)


def parse_tag_line(line: str) -> list[str]:
    check_text("The list of tags", line, limits.TAG_COUNT * (2 * limits.TAG_CHARS + 4))
    return [tag for row in csv.reader(io.StringIO(line, None), skipinitialspace=True) for tag in row]


def _visible(value: object) -> object:
    """Markup passes as it is: a form field's value, filtered with `e`, must come back exactly."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(value)
    return value


def _asset(name: str) -> str:
    return f"/static/{name}?v={zlib.crc32(static_files()[name]):x}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {"asset": _asset, "link": link, "changes": diff.changes, "now": clock.now}
    environment.globals |= {"HUMAN": HUMAN, "PICTURES": PICTURES}
    environment.filters |= {
        "age": clock.age,
        "iso": clock.iso,
        "date": lambda moment, form: clock.to_datetime(moment).strftime(form),
        "excerpt": excerpt,
        "hue": lambda name: zlib.crc32(name.partition("/")[0].encode()) % _HUES,
        "number": "{:,}".format,
        "plural": plural,
        "short_name": short_name,
        "tag_line": tag_line,
    }
    return environment
