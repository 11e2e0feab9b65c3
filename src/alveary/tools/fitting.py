"""Cut an entry down to a size in bytes, and say which of its fields were cut."""

from collections.abc import Iterable, Sequence

from alveary.tools.definition import Json, compact


def size(data: object) -> int:
    return len(compact(data).encode())


def fit(entry: Json, fields: Iterable[str], budget: int) -> Json:
    """Only the longest of these fields lose their ends."""
    if (excess := size(entry) - budget) <= 0:
        return entry
    sizes = {name: size(entry[name]) for name in fields if entry.get(name)}
    mark = size({"excerpt": True, "cut": list(sizes)})
    most = fair_share(list(sizes.values()), sum(sizes.values()) - excess - mark)
    cut = {name: _cut(entry[name], most) for name in sizes if sizes[name] > most}
    # The digest's entries have a text named `excerpt`, which the mark must not replace.
    return entry | cut | {"excerpt": entry.get("excerpt") or True, "cut": list(cut)} if cut else entry


def fair_share(sizes: Sequence[int], budget: int) -> int:
    """The largest cap under which the sizes add up to no more than the budget."""
    for taken, each in enumerate(sorted(sizes)):
        if each > (share := budget // (len(sizes) - taken)):
            return max(share, 0)
        budget -= each
    return max(sizes, default=0)


def _cut_text(text: str, budget: int) -> str:
    if size(text) <= budget:
        return text
    while text and (taken := size(text + "…")) > budget:
        text = text[: len(text) * max(budget, 0) // taken]
    return text + "…"


def _cut(value: str | list[str], budget: int) -> str | list[str]:
    if isinstance(value, str):
        return _cut_text(value, budget)
    kept: list[str] = []
    budget -= size(["…"])
    for item in value:
        if (taken := size(item) + 1) > budget:
            return [*kept, _cut_text(item, budget)]
        kept.append(item)
        budget -= taken
    return kept
