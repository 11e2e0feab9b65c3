"""Finding memories by what they say."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from alveary import limits
from alveary.caller import Caller
from alveary.errors import InvalidInput
from alveary.search import analyzer
from alveary.search.backlog import model_input
from alveary.search.index import Prepared
from alveary.search.models import Model
from alveary.search.packer import Hit
from alveary.search.request import Ranked, Request, Weights
from alveary.services import access, addressing, validation
from alveary.services.app import App
from alveary.store import passages
from alveary.store.database import Tx
from alveary.store.passages import Passage
from alveary.store.records import State
from alveary.store.retrieval import Filters
from alveary.text import check_text, plural

__all__ = ["Found", "Hit", "Weights", "related", "search", "similar"]

Progress = Callable[[int, int, str], None]

_ATTEMPTS = 3
_SIMILAR_COUNT = 3
_SIMILAR_SCORE = 0.5
_RELATED_SCORE = 0.25


class Found(NamedTuple):
    hits: list[Hit]
    notice: str | None = None
    """Why the hits may be fewer or worse than usual."""


def search(
    app: App,
    caller: Caller,
    query: str,
    *,
    limit: int = 10,
    tags: Sequence[str] = (),
    vaults: Sequence[str] = (),
    since: int | None = None,
    until: int | None = None,
    author: str | None = None,
    project: str | None = None,
    state: State | None = None,
    min_score: float = 0.0,
    weights: Weights | None = None,
    strict: bool = False,
    progress: Progress | None = None,
) -> Found:
    """The best first. `strict` is for what arrives unasked: only clear matches, of this project or of none."""
    from alveary.search import precedence, ranker

    _check(query, since, until, min_score, weights)
    report = progress or (lambda done, total, stage: None)
    if vaults:
        with app.store.read() as tx:
            vaults = [access.find_vault(tx, caller, name).name for name in vaults]
    terms = [analyzer.tag_term(tag) for tag in validation.clean_tags(tags)]
    projects = [project] if project else [caller.project, None] if strict else []
    request = Request(query, limit, Filters(terms, vaults, since, until, author, projects, state), weights, strict)
    report(1, 3, "vector search")
    for _ in range(_ATTEMPTS):
        with app.store.read() as tx:
            model = app.index.model(tx)
            model.start()
            with app.store.dialect.retrieval.view(tx, caller, model.tag) as view:
                ranked, waiting = ranker.rank(view, request, model.get(), partial(_text_of, tx, caller))
            hits = _hits(tx, caller, ranked)
        # Another thread may have moved the mirror past this snapshot, which then lacks an edited memory's passage.
        if len(hits) == len(ranked):
            break
    report(2, 3, "hydrate")
    report(3, 3, "rank")
    hits = [hit for hit in precedence.among_equals(hits, caller.project)[:limit] if hit.score >= min_score]
    if waiting:
        app.index.resume()
    return Found(hits, _notice(model, waiting))


def similar(app: App, caller: Caller, prepared: Prepared, *, exclude_pk: int | None) -> list[Hit]:
    """The few memories that a new text may repeat or contradict."""
    with app.store.read() as tx:
        return _near(app, tx, caller, prepared[0], exclude_pk, _SIMILAR_COUNT, _SIMILAR_SCORE)


def related(app: App, caller: Caller, name: str, limit: int) -> Found:
    """The memories nearest to a stored one, or to its start if it is long."""
    model = app.index.loaded_model()
    with app.store.read() as tx:
        found = addressing.matches(tx, caller, name)
        if not found:
            raise addressing.NoSuchMemory(name)
        (first,) = passages.of_memory(tx, found[0], limit=1).values()
        hits = _near(app, tx, caller, first, found[0].pk, limit, _RELATED_SCORE)
    return Found(hits, _notice(model, 0))


def _near(
    app: App, tx: Tx, caller: Caller, passage: Passage, exclude_pk: int | None, limit: int, least: float
) -> list[Hit]:
    from alveary.search.likeness import nearest

    model = app.index.model(tx)
    if passage.model != model.tag:
        passage = passage._replace(vector=model.embedder.embed(model_input(passage)) if model.embedder else None)
    with app.store.dialect.retrieval.view(tx, caller, model.tag) as view:
        ranked = nearest(view, Filters(exclude_pk=exclude_pk), passage, limit, model.embedder)
    return _hits(tx, caller, [each for each in ranked if each.score >= least])


def _text_of(tx: Tx, caller: Caller, passage_id: int) -> str:
    return "".join(text for _, text in passages.shown(tx, caller, [passage_id]).values())


def _hits(tx: Tx, caller: Caller, ranked: Sequence[Ranked]) -> list[Hit]:
    shown = passages.shown(tx, caller, [each.passage_id for each in ranked])
    found = ((*shown[each.passage_id], each.score) for each in ranked if each.passage_id in shown)
    return [
        Hit(memory, score, text if memory.is_cut else memory.preview, memory.is_cut) for memory, text, score in found
    ]


def _notice(model: Model, waiting: int) -> str | None:
    if model.embedder is None:
        return f"Searched on keywords only, without the embedding model: {model.problem.rstrip('.')}."
    if waiting:
        return f"Still embedding {plural(waiting, 'passage')}, which can be found on keywords only until then."
    return None


def _check(query: str, since: int | None, until: int | None, min_score: float, weights: Weights | None) -> None:
    check_text("The query", query, limits.QUERY_CHARS)
    if not query.strip():
        raise InvalidInput("The query is blank. Say what to look for.")
    if since is not None and until is not None and since > until:
        raise InvalidInput("'since' is later than 'until'. Swap them.")
    if not 0 <= min_score <= 1:
        raise InvalidInput("'min_score' must be from 0 to 1.")
    if weights and (min(weights) < 0 or not max(weights)):
        raise InvalidInput("No weight may be negative, and at least one must be above 0.")
