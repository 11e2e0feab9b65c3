"""What reaches an agent unasked, when a conversation starts and with each prompt.

Nobody chose to read it, so it holds less than the agent could look up: nothing from a private vault, even one that
is granted, and nothing that another account or an agent under review wrote and the human has not confirmed.
"""

import re
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import date

from alveary import clock, limits
from alveary.caller import Caller
from alveary.search import packer
from alveary.search.packer import Hit
from alveary.services import access, briefing_text, digest, review, search
from alveary.services.app import App
from alveary.services.briefing_text import Section
from alveary.services.together import resuming
from alveary.store import conversations, listings
from alveary.store.conversations import Conversation
from alveary.store.records import Memory
from alveary.text import plural

START_TOKENS = 1_000
PROMPT_TOKENS = 400
REMINDER_PROMPTS = 15
REMINDER_TRANSCRIPT_BYTES = 1_000_000

_DIGEST_MOST = 12
_CANDIDATES = 12
_MEMORIES_A_PROMPT = 3
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_REMINDER = (
    "Alveary holds no checkpoint of the recent work in this conversation. "
    "Its leave_hive_note tool saves one, from which the work can be resumed."
)


@dataclass(frozen=True)
class Turn:
    conversation: str | None
    transcript_bytes: int = 0


def at_start(app: App, caller: Caller, turn: Turn) -> str:
    """Also after a compaction, when what was shown before is gone."""
    conversations.sweep(app.settings.home)
    with _conversation(app, caller, turn) as state:
        _count_work(app, caller, turn, state)
        state.shown, state.needs_briefing = [], False
        return _compose(state, _opening(app, _unprivileged(caller)), START_TOKENS)


def at_prompt(app: App, caller: Caller, turn: Turn, prompt: str) -> str:
    """The few memories that clearly bear on the prompt and were not shown yet. Usually nothing."""
    caller = _unprivileged(caller)
    with _conversation(app, caller, turn) as state:
        _count_work(app, caller, turn, state)
        state.prompts += 1
        sections = [_bearing_on(app, caller, prompt, state.shown)]
        if state.needs_briefing:
            sections, state.needs_briefing = sections + _opening(app, caller), False
        reminder = _reminder(turn, state)
        text = _compose(state, sections, PROMPT_TOKENS - packer.tokens(f"\n\n{reminder}"))
        return "\n\n".join(filter(None, [text, reminder]))


def note_compaction(app: App, caller: Caller, turn: Turn) -> None:
    """For a client with no start event after a compaction: the next prompt brings the briefing."""
    with _conversation(app, caller, turn) as state:
        state.shown, state.needs_briefing = [], True


def notice_for_human(app: App, caller: Caller) -> str | None:
    """At most once a day, whichever client asks. It must not be shown to the model."""
    human = access.human(app, caller.account_id)
    with app.store.read() as tx:
        waiting = listings.count(tx, human, review.WAITING)
    today = date.fromtimestamp(clock.now() / clock.SECOND)  # noqa: DTZ012 - the human's own day
    if waiting and conversations.claim(app.settings.home, f"told-{caller.account_id}-{today}"):
        return f"Alveary: {plural(waiting, 'entry waits', 'entries wait')} for your review. Run: alveary review"
    return None


def _unprivileged(caller: Caller) -> Caller:
    return replace(caller, grants=frozenset())


def _trusted(app: App, caller: Caller, hits: Iterable[Hit]) -> list[Hit]:
    with app.store.read() as tx:
        authors = set(resuming.trusted_agents(tx, caller).values())
    return [hit for hit in hits if hit.memory.state == "confirmed" or hit.memory.author in authors]


def _opening(app: App, caller: Caller) -> list[Section]:
    waiting = resuming.waiting(app, caller, trusted_only=True)
    found = digest.digest(app, caller, _DIGEST_MOST)
    confirmed, notes = (_trusted(app, caller, map(_as_hit, each)) for each in (found.confirmed, found.notes))
    return [
        briefing_text.handoffs(waiting.handoffs),
        briefing_text.capsules([*waiting.capsules, *waiting.of_personas]),
        briefing_text.memories("Confirmed by the person:", confirmed, "", weight=3),
        briefing_text.memories("Recent notes by agents, unconfirmed:", notes, "", weight=2),
    ]


def _as_hit(memory: Memory) -> Hit:
    return Hit.at_start(memory, 1.0)


def _bearing_on(app: App, caller: Caller, prompt: str, shown: list[str]) -> Section:
    query = _NOT_TEXT.sub(" ", _both_ends(prompt.strip()))
    hits = search.search(app, caller, query, limit=_CANDIDATES, strict=True).hits if query.strip() else []
    # The cut comes first, or a repeated prompt would bring ever weaker matches.
    best = packer.without_repeats(_trusted(app, caller, hits))[:_MEMORIES_A_PROMPT]
    fresh = [hit for hit in best if briefing_text.mark(hit) not in shown]
    return briefing_text.memories("May bear on this prompt:", fresh, query, weight=6)


def _both_ends(prompt: str) -> str:
    """In a long prompt the request stands before or after what was pasted."""
    half = limits.QUERY_CHARS // 2 - 1
    return prompt if len(prompt) <= limits.QUERY_CHARS else f"{prompt[:half]}\n{prompt[-half:]}"


def _compose(state: Conversation, sections: list[Section], budget: float) -> str:
    text, marks = briefing_text.compose(sections, budget)
    state.shown += marks
    return text


def _conversation(app: App, caller: Caller, turn: Turn) -> AbstractContextManager[Conversation]:
    name = turn.conversation and f"{caller.account_id} {caller.name} {turn.conversation}"
    return conversations.opened(app.settings.home, name)


def _count_work(app: App, caller: Caller, turn: Turn, state: Conversation) -> None:
    """Begin anew at each checkpoint."""
    if not state.work_began_at or resuming.has_checkpoint_since(app, caller, state.work_began_at):
        state.work_began_at, state.transcript_bytes = clock.now(), turn.transcript_bytes
        state.prompts, state.reminded = 0, False


def _reminder(turn: Turn, state: Conversation) -> str:
    grown = turn.transcript_bytes - state.transcript_bytes
    if state.reminded or (state.prompts < REMINDER_PROMPTS and grown < REMINDER_TRANSCRIPT_BYTES):
        return ""
    state.reminded = True
    return _REMINDER
