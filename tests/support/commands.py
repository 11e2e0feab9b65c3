"""The command line, run in this process."""

import json

import pytest
from click.testing import CliRunner

from alveary.cli import cli


@pytest.fixture
def run(world):
    def run(*arguments, fails=False, **options):
        result = CliRunner().invoke(cli, arguments, catch_exceptions=False, **options)
        assert bool(result.exit_code) == fails, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.output

    return run
