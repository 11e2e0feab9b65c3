"""The examples of docs/handing-work.md, each on a fresh store."""

import json
import re
import shlex
from functools import cache
from pathlib import Path

import pytest

GUIDE = (Path(__file__).parents[2] / "docs" / "handing-work.md").read_text("utf-8")
EXAMPLES = dict(re.findall(r"^## ([^\n]+)\n(?:(?!^## ).)*?^```text\n(.*?)^```", GUIDE, re.DOTALL | re.MULTILINE))


def check(shown, actual, names):
    if isinstance(shown, dict):
        for field, value in shown.items():
            check(value, actual[field], names)
    elif isinstance(shown, list):
        for pair in zip(shown, actual, strict=True):
            check(*pair, names)
    elif isinstance(shown, str) and shown.startswith("<"):
        names[shown] = actual
    else:
        assert actual == shown


def test_every_example_is_found():
    assert len(EXAMPLES) == GUIDE.count("```") / 2 > 0


@pytest.mark.parametrize("title", EXAMPLES)
def test_example(world, run, title):
    folder, names = world.repository("web"), {}
    agent = cache(lambda name: world.agent(name, folder))
    for step in re.split(r"\n(?=\$ |[\w-]+> )", EXAMPLES[title].replace("\n    ", " ").strip()):
        command, _, shown = step.partition("\n")
        if command.startswith("$ alveary "):
            assert shown in run(*shlex.split(command)[2:])
            continue
        name, tool, arguments = re.sub(r"<\w+>", lambda found: names[found[0]], command).split(" ", 2)
        result = agent(name.rstrip(">")).call(tool, **json.loads(arguments))
        assert result.is_error == shown.startswith("Error: "), result.text
        if result.is_error:
            assert result.text.startswith(shown.removeprefix("Error: "))
        else:
            check(json.loads(shown or "{}"), result.data, names)
