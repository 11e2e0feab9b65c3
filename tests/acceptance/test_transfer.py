import json
import subprocess
import time

import pytest

from alveary.store import listings
from tests.support.reading import json_lines, write
from tests.support.stdio import ALVEARY


@pytest.mark.sqlite_only
def test_import_reports_and_export_pipes_into_another_store(world):
    write(world.scratch / "in.jsonl", json_lines({"key": "a", "value": "Één"}, {"key": "\x1b[2J", "value": ""}))
    assert world.cli("import", "in.jsonl").stdout.splitlines() == [
        "in.jsonl:2: skipped '\\x1b[2J'. It has no text.",
        "Read 1 file: 1 imported, 1 skipped (1 empty).",
    ]
    elsewhere = {"ALVEARY_HOME": str(world.scratch / "other")}
    report = json.loads(world.cli("import", "-", "--json", stdin=world.cli("export").stdout, env=elsewhere).stdout)
    assert (report["added"], report["skips"]) == (1, [])


def test_a_file_that_cannot_be_read_fails_the_command(world):
    write(world.scratch / "in.json", '{\n"memories": [,]}')
    done = world.cli("import", "--dry-run", "in.json", check=False)
    assert done.returncode == 1 and "in.json:2: skipped. Invalid JSON" in done.stdout


def test_a_killed_import_resumes(world):
    def count():
        with world.app.store.read() as tx:
            return listings.count(tx, human, listings.Selection())

    total, human = 900, world.human
    records = ({"key": f"k{number}" if number % 2 else None, "value": f"Fact {number}"} for number in range(total))
    path = write(world.scratch / "in.jsonl", json_lines(*records))
    with subprocess.Popen([*ALVEARY, "import", path]) as process:
        while not count() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    before = count()
    report = json.loads(world.cli("import", path, "--json").stdout)
    assert 0 < before < total
    assert (report["unchanged"], report["added"], count()) == (before, total - before, total)
