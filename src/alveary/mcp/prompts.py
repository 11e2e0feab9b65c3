"""Prompts that the person picks in a client. Their arguments are quoted as JSON, so they stay text."""

from collections.abc import Collection
from dataclasses import dataclass

import mcp_types as types

from alveary import clock
from alveary.errors import InvalidInput, NotFound
from alveary.text import quoted
from alveary.tools.definition import Call, compact

_MOST_DAYS = 36_500


@dataclass(frozen=True)
class _Prompt:
    description: str
    needs: tuple[str, ...]
    template: str
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()


_PROMPTS = {
    "recall-context": _Prompt(
        "Bring what is remembered about a topic into the conversation.",
        ("pack_context",),
        "Call pack_context with the topic {topic}, and use what it returns as background for our work. "
        "Tell me which parts are unconfirmed.",
        ("topic",),
    ),
    "what-do-you-know-about": _Prompt(
        "Answer a question from memory alone.",
        ("search_memories",),
        "Call search_memories with the query {query}. Answer only from the results, cite their keys, "
        "and say which are unconfirmed. If nothing comes back, say so.",
        ("query",),
    ),
    "remember-this": _Prompt(
        "Save a fact under a key.",
        ("remember",),
        "Call remember with the key {key}, the value {value} and the tags {tags}. "
        "Tell me whether it was stored or queued, and about any similar memory that it contradicts.",
        ("key", "value"),
        ("tags",),
    ),
    "forget-older-than": _Prompt(
        "Go through memories that have not changed for some days, and forget the stale ones.",
        ("list_memories", "forget"),
        "Page through list_memories and show me those last updated before {cutoff}, which is {days} days ago. "
        "Call forget only for the ones that I then agree to.",
        ("days",),
    ),
    "hand-off": _Prompt(
        "Seal this work in a capsule, so that any agent can take it up.",
        ("close_session",),
        'Call close_session with a capsule: version "1", the goal, what is done, the very next step, blockers, '
        "what you tried that failed (refuted), what must not be done (do_not), and receipts such as commits or "
        "commands. Write for an agent that has seen none of this conversation.",
    ),
}


def listing(offered: Collection[str]) -> types.ListPromptsResult:
    return types.ListPromptsResult(
        prompts=[
            types.Prompt(
                name=name,
                description=prompt.description,
                arguments=[
                    types.PromptArgument(name=argument, required=argument in prompt.required)
                    for argument in prompt.required + prompt.optional
                ],
            )
            for name, prompt in _usable(offered).items()
        ]
    )


def get(call: Call, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    prompt, given = _usable(call.offered).get(params.name), params.arguments or {}
    if prompt is None:
        raise NotFound(f"There is no prompt {quoted(params.name, 64)}.")
    if missing := [name for name in prompt.required if not given.get(name)]:
        raise InvalidInput(f"The prompt '{params.name}' needs: {', '.join(missing)}.")
    fields = {name: compact(given.get(name, "")) for name in prompt.required + prompt.optional}
    if "days" in fields:
        fields |= _cutoff(given["days"].strip())
    message = types.PromptMessage(role="user", content=types.TextContent(text=prompt.template.format(**fields)))
    return types.GetPromptResult(description=prompt.description, messages=[message])


def _usable(offered: Collection[str]) -> dict[str, _Prompt]:
    return {name: prompt for name, prompt in _PROMPTS.items() if all(tool in offered for tool in prompt.needs)}


def _cutoff(days: str) -> dict[str, str]:
    if not (days.isdecimal() and len(days) < 6 and int(days) <= _MOST_DAYS):
        raise InvalidInput(f"'days' must be a whole number up to {_MOST_DAYS:,}.")
    return {"days": days, "cutoff": clock.iso(clock.now() - int(days) * clock.DAY)}
