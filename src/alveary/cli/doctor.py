"""`doctor`."""

from typing import TYPE_CHECKING

import click

from alveary import services
from alveary.cli.output import json_option, print_json, progress_bar, say
from alveary.cli.seat import account_name, take_seat
from alveary.errors import AlvearyError
from alveary.settings import Settings

if TYPE_CHECKING:
    from alveary.services.health import Finding


@click.command(
    epilog="""\b
Examples:
  alveary doctor
  alveary doctor --json""",
)
@json_option
def doctor(as_json: bool) -> None:
    """Check the store, the model and each client's wiring, and say how to fix what is wrong.

    It fetches the model if that is missing, and exits with 1 if it finds a problem.
    """
    with progress_bar("Checking"):
        findings = _examine()
    healthy = all(finding.status != "problem" for finding in findings)
    if as_json:
        print_json({"ok": healthy, "checks": [finding._asdict() for finding in findings]})
    else:
        for finding in findings:
            say(f"{finding.status:8} {finding.subject:15} {finding.detail}")
            if finding.fix:
                say(f"{'':24} Fix: {finding.fix}")
    if not healthy:
        raise click.exceptions.Exit(1)


def _examine() -> "list[Finding]":
    from alveary.clients import checkup, launcher

    agents = []
    try:
        app, caller = take_seat()
        findings = [services.health.check_store(app, caller), services.health.check_model(app)]
        agents = services.together.board.roster(app, caller)
    except AlvearyError as error:
        findings = [services.health.Finding("store", "problem", str(error))]
    env = launcher.store_environment(Settings.from_environment(), account_name(), dry_run=True)
    return findings + checkup.check_clients(env, {agent.name: agent for agent in agents})
