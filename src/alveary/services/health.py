"""Checks of the store and the model, each with its remedy."""

import os
import stat
from typing import Literal, NamedTuple

from alveary.caller import Caller
from alveary.services.app import App
from alveary.store import health, listings, passages
from alveary.text import excerpt, plural


class Finding(NamedTuple):
    subject: str
    status: Literal["ok", "warning", "problem"]
    detail: str
    fix: str | None = None


def check_store(app: App, caller: Caller) -> Finding:
    place, home = app.store.dialect.name, app.settings.home
    with app.store.read() as tx:
        if damage := health.damage(tx):
            return Finding("store", "problem", f"{place} is damaged: {excerpt(damage, 200)}", "Restore a backup.")
        count = listings.count(tx, caller, listings.Selection())
    if app.settings.database_url is None:
        if not (os.access(place, os.W_OK) and os.access(home, os.W_OK)):
            return Finding("store", "problem", f"{place} cannot be written.", f"Give yourself write access to {home}.")
        if os.name == "posix" and os.stat(place).st_mode & stat.S_IROTH:  # noqa: PTH116
            return Finding("store", "warning", f"Other users may read {place}.", f"Run: chmod -R go= {home}")
    return Finding("store", "ok", f"{place} holds {plural(count, 'memory', 'memories')}.")


def check_model(app: App) -> Finding:
    """It fetches a model that is missing, since that is the remedy."""
    model = app.index.loaded_model(download=True)
    if model.embedder is None:
        detail = f"Search runs on keywords only, without {model.name}: {model.problem.rstrip('.')}."
        fix = "Run this again with a connection to Hugging Face, or set ALVEARY_MODEL to a folder that holds a model."
        return Finding("model", "problem", detail, fix)
    with app.store.read() as tx:
        queued = passages.count_queued(tx, model.tag)
    if queued:
        detail = f"{model.name} loads, and has {plural(queued, 'passage')} still to embed."
        return Finding("model", "warning", detail, "Nothing: the next agent that connects finishes them.")
    return Finding("model", "ok", f"{model.name} loads.")
