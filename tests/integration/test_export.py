import base64
import json
import os
import shutil
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from alveary.errors import Conflict, Forbidden, InvalidInput
from alveary.formats import native_file
from alveary.services import access, erasure, forgetting, review, writing
from alveary.services.transfer import exporting, importing
from alveary.services.transfer.importing import Options
from alveary.store import listings, memories
from alveary.store.records import State
from alveary.tokens import new_id

PICTURE = bytes(range(256))


def new_account(world):
    """As empty as a new store."""
    with world.app.store.write(None) as tx:
        account = access.open_account(tx, new_id("a"))
    return access.human(world.app, account.id)


def contents(world, human):
    """All that is stored of each memory, with what is particular to one store left out or named by id."""
    human = access.human(world.app, human.account_id)
    with world.app.store.read() as tx:
        every = listings.page(tx, human, listings.Selection(get_args(State), with_expired=True), limit=1_000)
        ids = {memory.pk: memory.id for memory in every}
        return {
            memory.id: (
                memory._replace(
                    pk=0,
                    account_id=0,
                    basis=None,
                    target_pk=ids.get(memory.target_pk),
                    supersedes_pk=ids.get(memory.supersedes_pk),
                ),
                list(memories.all_versions(tx, memory)),
            )
            for memory in every
        }


def in_force(world, human):
    return {id_: (row, versions[-1]) for id_, (row, versions) in contents(world, human).items() if row.is_live}


def bring(world, human, path, **options):
    return importing.import_paths(world.app, human, [path], Options(**options))


@pytest.fixture
def lived_in(world):
    """A store with a memory in every state."""
    app, ada, bob = world.app, world.agent("ada", world.repository("web")), world.agent("bob")
    access.add_vault(app, world.human, "health", private=True)
    access.add_vault(app, world.human, "recipes", private=False)
    for key in ("edited", "stale", "merged", "withdrawn", "hidden", "forgotten", "erased", "older", "moved"):
        world.add(key, f"First text of {key}.", tags=["first"], vault="recipes")
    world.add(world.add("moved", "Still open.").id, "Now private.", vault="health")
    world.add("edited", "A private namesake.", vault="private", title="A title")
    ada.remember(key="noted", value="One\r\nnote \u2028 🌊", ttl_seconds=600)
    bob.remember(key="noted", value="Its second version.")
    ada.remember_blob(key="picture", data=base64.b64encode(PICTURE).decode(), content_type="image/png")
    for key in ("edited", "edited", "stale", "merged"):
        ada.remember(key=key, value=f"Proposed {new_id('x')}.")
    world.approve(world.inbox()[-1].ref)
    world.add("stale", "Changed after the proposal.")
    ada.propose(content="A newer fact.", supersedes="older", title="Newer")
    world.reject(ada.propose(content="A wrong fact.")["id"])
    bob.forget(key="withdrawn")
    bob.redact_memory(key="hidden", reason="Personal")
    forgetting.forget(app, world.human, "forgotten")
    erasure.redact(app, world.human, "erased")
    assert {row.state for row, _ in contents(world, world.human).values()} == set(get_args(State))
    return world


@pytest.fixture
def export(lived_in):
    exporting.export_file(lived_in.app, lived_in.human, path := lived_in.scratch / "all.jsonl")
    return path


def test_a_round_trip_loses_nothing(world, export):
    other, original = new_account(world), contents(world, world.human)
    assert bring(world, other, export, dry_run=True).done == {"added": len(original)}
    assert contents(world, other) == {} and len(access.list_vaults(world.app, other)) == 5
    assert bring(world, other, export).skips == []
    other = access.human(world.app, other.account_id)
    assert contents(world, other) == original
    assert access.list_vaults(world.app, other) == access.list_vaults(world.app, world.human)
    assert b"".join(exporting.export_lines(world.app, other)) == export.read_bytes()
    assert bring(world, other, export).done == {"unchanged": len(original)}
    assert b"First text of erased" not in export.read_bytes()


def test_the_inbox_works_on_after_a_round_trip(world, export):
    other = new_account(world)
    bring(world, other, export)
    inbox = review.inbox(world.app, other, review.WAITING, limit=50)
    assert [(i.kind, i.by, i.reason) for i in inbox] == [(i.kind, i.by, i.reason) for i in world.inbox()]
    edits = {item.entry.key: item.entry.id for item in inbox if item.kind == "edit"}
    assert review.approve(world.app, other, [edits["edited"]]).memories[0].number == 2
    with pytest.raises(Conflict):
        review.approve(world.app, other, [edits["stale"]])


def test_an_old_export_undoes_neither_an_edit_nor_an_erasure(world, export):
    world.add("older", "Edited since.")
    erasure.redact(world.app, world.human, "noted")
    before = contents(world, world.human)
    assert bring(world, world.human, export).skipped == {"differs": 1, "redacted": 1}
    assert contents(world, world.human) == before


def test_replacing_never_moves_a_memory_out_of_a_private_vault(world, export):
    world.add(world.add("older", "Still open.").id, "Private by now.", vault="private")
    assert bring(world, world.human, export, replace=True).skipped == {"differs": 1}


def test_what_was_private_never_lands_in_an_open_vault(world, export):
    other = new_account(world)
    access.add_vault(world.app, other, "health", private=False)
    report = bring(world, other, export)
    assert [skip.key for skip in report.skips] == ["moved"] and "private there" in report.warnings[0].message
    assert bring(world, other, export, vault="private").done["added"] == 1
    assert [row.vault for row, _ in contents(world, other).values() if row.key == "moved"] == ["private"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: lines[1:], "lost its first line"),
        (lambda lines: lines[:-1], "incomplete"),
        (lambda lines: [lines[0].replace(b'"version": 1', b'"version": 2'), *lines[1:]], "Upgrade"),
    ],
)
def test_a_damaged_or_newer_export_fails_with_the_cause(world, export, damage, cause):
    export.write_bytes(b"".join(damage(export.read_bytes().splitlines(keepends=True))))
    report = bring(world, new_account(world), export)
    assert report.failed and cause in report.skips[0].reason


@pytest.mark.parametrize(
    "change",
    [
        {"id": "../x"},
        {"version": 10**30},
        {"vault": "none"},
        {"data": "!"},
        {"data": "AA=="},
        {"author": "\ud800"},
        {"created_at": None},
    ],
)
def test_a_bad_line_of_an_export_is_one_skip(world, change):
    world.add("a", "One.")
    header, line = exporting.export_lines(world.app, world.human)
    (path := world.scratch / "bad.jsonl").write_bytes(header + json.dumps(json.loads(line) | change).encode())
    assert bring(world, new_account(world), path).skipped == {"invalid": 1}


def test_an_export_can_be_sent_to_the_inbox(world, export):
    other = new_account(world)
    assert bring(world, other, export, inbox=True).done["queued"]
    assert {row.state for row, _ in contents(world, other).values()} == {"pending"}


def test_markdown_imports_again_with_notes_unconfirmed_and_vaults_private(lived_in):
    world, other, folder = lived_in, new_account(lived_in), lived_in.scratch / "notes"
    count = exporting.export_markdown(world.app, world.human, folder)
    report = bring(world, other, folder)
    assert (report.done, report.skips) == ({"added": count}, [])
    assert in_force(world, other) == in_force(world, world.human)
    assert [path.read_bytes() for path in folder.rglob("*.png")] == [PICTURE]


def test_markdown_survives_new_line_ends_and_brings_an_edit_back(world):
    memory, folder = world.add(None, "One\nTwo"), world.scratch / "notes"
    exporting.export_markdown(world.app, world.human, folder)
    (path,) = folder.rglob("*.md")
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert bring(world, world.human, folder).done == {"unchanged": 1}
    path.write_bytes(path.read_bytes().replace(b"Two", b"Three"))
    assert bring(world, world.human, folder, replace=True).done == {"replaced": 1}
    with world.app.store.read() as tx:
        assert memories.by_pk(tx, world.human, memory.pk).opening == "One\nThree"


texts = st.text(st.characters(codec="utf-8", min_codepoint=1) | st.sampled_from("-\n\r:#/. "), min_size=1, max_size=40)


@settings(max_examples=20)
@given(st.lists(st.tuples(texts.filter(str.strip), texts), max_size=5))
@example([(key, "---\na: b\n---\n") for key in ("../../x", "/tmp/x", "..\\x", "C:x", "a", "A", "CON", ".", "潮" * 512)])
@example([("CLAUDE.md", "\ufeff\r\n"), ("a.blob", " "), ("\x85\n---\n", "\r"), ("null", "[2025] - a\n[2025] - b")])
def test_any_key_stays_inside_the_folder_and_any_text_comes_back(world, pairs):
    source, outer = new_account(world), world.scratch / "outer"
    shutil.rmtree(outer, ignore_errors=True)
    outer.mkdir()
    for key, value in pairs:
        writing.remember(world.app, source, writing.Write(key, value, title=value, tags=[key[:100]]))
    count = exporting.export_markdown(world.app, source, outer / "notes")
    exporting.export_file(world.app, source, outer / "all.jsonl")
    assert len({path.name.casefold() for path in outer.glob("notes/vault-current/*.md")}) == count
    assert sum(path.is_file() for path in world.scratch.rglob("*")) == count + 1
    for name in ("notes", "all.jsonl"):
        bring(world, other := new_account(world), outer / name)
        assert in_force(world, other) == in_force(world, source)


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_exports_are_private_to_the_user(world, export):
    exporting.export_markdown(world.app, world.human, folder := world.scratch / "notes")
    assert {path.stat().st_mode & 0o77 for path in (export, folder, *folder.rglob("*"))} == {0}


def test_markdown_fills_the_empty_folder_that_the_shell_stands_in(world, monkeypatch):
    world.add("kiln", "It fires at noon.")
    (folder := world.scratch / "notes").mkdir()
    monkeypatch.chdir(folder)
    exporting.export_markdown(world.app, world.human, Path())
    assert [path.name for path in Path().iterdir()] == ["vault-current"]


def test_an_export_that_fails_leaves_the_earlier_one(world, monkeypatch):
    def fills_the_disk(*arguments):
        yield b"half"
        raise OSError(28, "No space left on device")

    exporting.export_file(world.app, world.human, path := world.scratch / "all.jsonl")
    earlier = path.read_bytes()
    monkeypatch.setattr(native_file, "lines", fills_the_disk)
    with pytest.raises(InvalidInput, match="No space"):
        exporting.export_file(world.app, world.human, path)
    assert (path.read_bytes(), list(world.scratch.iterdir())) == (earlier, [path])


@pytest.mark.parametrize("write", [exporting.export_file, exporting.export_markdown])
def test_an_export_overwrites_nothing_else_and_is_only_for_the_human(world, write):
    (mine := world.scratch / "mine.txt").write_text("Mine")
    for taken in (mine, world.scratch):
        with pytest.raises(InvalidInput, match="another name"):
            write(world.app, world.human, taken)
    with pytest.raises(Forbidden):
        write(world.app, access.agent(world.app, world.account_id, "ada"), world.scratch / "new")
    assert [path.read_text() for path in world.scratch.iterdir()] == ["Mine"]
