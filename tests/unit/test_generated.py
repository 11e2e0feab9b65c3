import click
import pytest

from alveary.cli import cli
from scripts.generate import ROOT, generated


def test_generated_files_are_current():
    stale = [path for path, content in generated().items() if (ROOT / path).read_text("utf-8") != content]
    assert not stale, "Run: python scripts/generate.py"


@pytest.mark.parametrize("name", cli.list_commands(click.Context(cli)))
def test_every_command_has_an_example_in_its_help(name):
    command = cli.get_command(click.Context(cli), name)
    assert f"alveary {name}" in command.get_help(click.Context(command, info_name="x")).partition("Example")[2]
