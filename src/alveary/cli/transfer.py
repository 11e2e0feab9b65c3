"""`import` and `export`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from alveary import services
from alveary.cli.output import json_option, print_json, progress_bar, say
from alveary.cli.seat import take_human_seat
from alveary.text import one_line, plural, quoted

if TYPE_CHECKING:
    from alveary.services.transfer.importing import Report

_STANDARD_STREAM = Path("-")
_LINES_SHOWN = 50
_OUTCOMES = {
    "added": "imported",
    "queued": "sent to the inbox",
    "replaced": "replaced",
    "confirmed": "confirmed from agents' notes",
    "unchanged": "already there",
}


@click.command(
    "import",
    epilog="""\b
Examples:
  alveary import memories.jsonl
  alveary import --dry-run ~/notes
  alveary import --inbox ~/.claude/projects
  alveary import --vault private journal.csv""",
)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--dry-run", is_flag=True, help="Report what would happen, and change nothing.")
@click.option("--inbox", is_flag=True, help="Queue for review, not confirmed: for what another program's agent wrote.")
@click.option("--replace", is_flag=True, help="Where a stored memory differs, take the file's as its new version.")
@click.option("--vault", metavar="NAME", help="Put new memories in this vault.  [default: current]")
@json_option
def import_(
    paths: tuple[Path, ...], dry_run: bool, inbox: bool, replace: bool, vault: str | None, as_json: bool
) -> None:
    """Bring in memories from files and folders, or from standard input (-).

    The format is found from the content: Alveary's exports, JSON Lines of key and value, Hive, mem0, OpenMemory,
    mcp-memory-service, the MCP memory server, Markdown notes, coding agents' memory and instruction files, memory
    pasted from an assistant, lists and CSV. Memories are confirmed and keep their times. A second run adds nothing.
    """
    if _STANDARD_STREAM in paths and len(paths) > 1:
        raise click.UsageError("Import standard input (-) by itself.")
    app, caller = take_human_seat()
    options = services.transfer.importing.Options(dry_run=dry_run, inbox=inbox, replace=replace, vault=vault)
    with progress_bar("Importing") as progress:
        if paths == (_STANDARD_STREAM,):
            report = services.transfer.importing.import_upload(
                app, caller, "stdin", sys.stdin.buffer, options, progress
            )
        else:
            report = services.transfer.importing.import_paths(app, caller, paths, options, progress)
    if as_json:
        print_json({"dry_run": dry_run, **_report_json(report)})
    else:
        _print_report(report, dry_run)
    if report.failed:
        raise click.exceptions.Exit(1)


@click.command(
    epilog="""\b
Examples:
  alveary export memory.jsonl
  alveary export --markdown memory-notes
  alveary export | gzip > memory.jsonl.gz""",
)
@click.argument("path", metavar="[FILE]", default="-", type=click.Path(path_type=Path, readable=False))
@click.option("--markdown", is_flag=True, help="Write a folder with a Markdown file for each memory in force.")
@json_option
def export(path: Path, markdown: bool, as_json: bool) -> None:
    """Write every memory to FILE, or to standard output.

    The file holds the private vaults, the inbox, the trash and all history, and `alveary import` reads it back.
    """
    if path == _STANDARD_STREAM and (markdown or as_json or sys.stdout.isatty()):
        raise click.UsageError(f"Name the {'folder' if markdown else 'file'} to write.")
    app, caller = take_human_seat()
    with progress_bar("Exporting") as progress:
        if path == _STANDARD_STREAM:
            sys.stdout.buffer.writelines(services.transfer.exporting.export_lines(app, caller, progress))
            return
        write = services.transfer.exporting.export_markdown if markdown else services.transfer.exporting.export_file
        count = write(app, caller, path, progress)
    if as_json:
        print_json({"exported": count, "path": str(path.resolve())})
    else:
        say(f"Exported {plural(count, 'memory', 'memories')} to {path}. It includes your private vaults.")


def _report_json(report: "Report") -> dict[str, Any]:
    return {
        "files": report.files,
        **{action: report.done[action] for action in _OUTCOMES},
        "skipped": report.skipped.total(),
        "skipped_by_kind": report.skipped,
        "skips": [{**s.place._asdict(), "key": s.key, "kind": s.kind, "reason": s.reason} for s in report.skips],
        "warned": report.warned,
        "warnings": [{**notice.place._asdict(), "message": notice.message} for notice in report.warnings],
        "model_problem": report.model_problem,
    }


def _print_report(report: "Report", dry_run: bool) -> None:
    # A folder's pictures and source files must not push the real faults out of sight.
    skips = sorted(report.skips, key=lambda skip: skip.kind == "ignored")
    lines = [f"{s.place}: skipped{' ' + quoted(s.key, 80) if s.key else ''}. {s.reason}" for s in skips]
    _print_some(lines, report.skipped.total())
    _print_some([f"{notice.place}: warning. {notice.message}" for notice in report.warnings], report.warned)
    counts = [f"{report.done[action]:,} {words}" for action, words in _OUTCOMES.items() if report.done[action]]
    if report.skipped:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in report.skipped.most_common())
        counts.append(f"{report.skipped.total():,} skipped ({kinds})")
    say(f"Read {plural(report.files, 'file')}: {', '.join(counts) or 'no memories found'}.")
    if dry_run:
        say("This was a dry run, so nothing was changed.")
    elif report.done["queued"]:
        say("Go through the inbox with `alveary review`.")
    if report.skipped["differs"]:
        say("To take the file's text where it differs, add --replace. To compare them in the inbox, add --inbox.")
    if report.model_problem:
        say(f"Only keywords find these memories for now. {report.model_problem}")


def _print_some(lines: list[str], total: int) -> None:
    for line in lines[:_LINES_SHOWN]:
        say(one_line(line))
    if total > _LINES_SHOWN:
        say(f"… and {total - _LINES_SHOWN:,} more, which --json lists.")
