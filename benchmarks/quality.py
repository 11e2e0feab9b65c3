"""Recall@10 and reply size through MCP, beside the peers' saved answers."""

import argparse
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean, median

from benchmarks import chart
from benchmarks.answers import Answer, ask, fill, saved_answers
from benchmarks.datasets import SETS, Dataset, datasets
from benchmarks.folders import Folders
from benchmarks.report import Table, verdict
from benchmarks.stores import imported_store
from benchmarks.systems.base import System
from benchmarks.systems.peers import all_peers
from benchmarks.systems.product import ALVEARY, UNGATED, new_store

TARGETS = {"chat": 0.83, "facts": 0.84, "long": 0.68}
TUNED_ON = {"chat": ("26", "41", "43"), "facts": ("26", "41", "43"), "long": ("01", "03", "05", "07", "09", "11")}
"""The stores that the ranker's weights were chosen on. The others are held out."""
QUICK_FLOORS = {"chat-49": 0.74, "facts-49": 0.76, "long-15": 0.58}
"""Held-out stores, each with a floor a little under today's figure."""

Answers = Mapping[Dataset, Sequence[Answer]]


def answered(home: Path, dataset: Dataset, system: System = ALVEARY) -> list[Answer]:
    return ask(system, home, dataset, "default", lambda key: [key])


def after_remember(dataset: Dataset) -> list[Answer]:
    """As the peers are loaded: one call a memory, with no dates."""
    with new_store() as home:
        fill(ALVEARY, home, dataset.memories())
        return answered(home, dataset)


def recall(answers: Answers, among: Iterable[Dataset]) -> float:
    return fmean(answer.recall for dataset in among for answer in answers[dataset])


def reply_bytes(answers: Answers, among: Iterable[Dataset]) -> list[int]:
    return [answer.reply_bytes for dataset in among for answer in answers[dataset]]


def own_table(stores: Sequence[Dataset], imported: Answers, ungated: Answers) -> Table:
    header = [
        "Set",
        "Questions",
        "Tuned on",
        "Held out",
        "All",
        "Target",
        "Result, held out",
        "Cost of withholding junk",
    ]
    table = Table("recall", header)
    for name, members in by_set(stores).items():
        tuned = [dataset for dataset in members if dataset.number in TUNED_ON[name]]
        held_out = [dataset for dataset in members if dataset not in tuned]
        figures = [f"{recall(imported, part):.3f}" if part else "" for part in (tuned, held_out, members)]
        cost = recall(ungated, members) - recall(imported, members)
        table.add(
            name,
            str(sum(len(imported[dataset]) for dataset in members)),
            *figures,
            f"{TARGETS[name]:.2f}",
            verdict(recall(imported, held_out) >= TARGETS[name]),
            f"{cost:.3f} (at most 0.01: {verdict(cost <= 0.01)})",
        )
    return table


def peer_answers(folders: Folders, members: Sequence[Dataset]) -> Iterable[tuple[str, str, Answers]]:
    """Each peer in its best mode for this set, on the stores that it has answered."""
    for peer in all_peers(folders.cache):
        modes = {
            mode: {each: saved for each in members if (saved := saved_answers(folders, peer, each, mode))}
            for mode in peer.modes
        }
        if scored := [(recall(answers, answers), mode) for mode, answers in modes.items() if answers]:
            _, best = max(scored)
            yield peer.name, best, modes[best]


def peer_table(folders: Folders, stores: Sequence[Dataset], imported: Answers, remembered: Answers) -> Table:
    header = ["Set", "Peer, in its best mode", "Stores", "Peer", "Alveary, `remember`", "Alveary, `import`"]
    table = Table("peers", [*header, "Misses against the peer's", "Reply bytes, peer / Alveary"])
    for name, members in by_set(stores).items():
        for peer, mode, theirs in peer_answers(folders, members):
            other, *ours = (recall(answers, theirs) for answers in (theirs, remembered, imported))
            table.add(
                name,
                f"{peer}, {mode}",
                "all" if len(theirs) == len(members) else ", ".join(dataset.number for dataset in theirs),
                *(f"{figure:.3f}" for figure in (other, *ours)),
                " / ".join(f"{(1 - figure) / (1 - other):.2f}" for figure in ours),
                " / ".join(f"{median(reply_bytes(answers, theirs)):,.0f}" for answers in (theirs, imported)),
            )
    return table


def bars(folders: Folders, stores: Sequence[Dataset], imported: Answers, remembered: Answers) -> chart.Panels:
    """Only peers that answered a whole set, so that all the bars of a panel cover the same questions."""
    panels = {}
    for name, members in by_set(stores).items():
        systems = {"Alveary, import": imported, "Alveary, remember": remembered}
        systems |= {peer: theirs for peer, _, theirs in peer_answers(folders, members) if len(theirs) == len(members)}
        panels[f"Recall@10, {name}"] = {system: recall(answers, members) for system, answers in systems.items()}
    return panels


def by_set(stores: Sequence[Dataset]) -> dict[str, list[Dataset]]:
    return {name: members for name in SETS if (members := [each for each in stores if each.set == name])}


def quick_check(folders: Folders) -> None:
    table, passed = Table("quick", ["Store", "Recall@10", "Floor", "Result"]), True
    stores = {dataset.name: dataset for dataset in datasets(folders.data)}
    for name, floor in QUICK_FLOORS.items():
        with new_store() as home:
            ALVEARY.command(home, "import", stores[name].path)
            figure = fmean(answer.recall for answer in answered(home, stores[name]))
        table.add(name, f"{figure:.3f}", f"{floor:.2f}", verdict(figure >= floor))
        passed &= figure >= floor
    table.publish(write=False)
    if not passed:
        raise SystemExit("Recall has fallen below a floor.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--quick", action="store_true", help="one store a set; fail below a floor")
    parser.add_argument("--set", action="append", choices=SETS, help="only this set")
    parser.add_argument("--no-peers", action="store_true", help="skip the peers and the loading by `remember`")


def run(folders: Folders, options: argparse.Namespace) -> None:
    if options.quick:
        quick_check(folders)
        return
    stores, write = datasets(folders.data, options.set or SETS), options.write and not options.set
    imported = {dataset: answered(imported_store(folders, dataset), dataset) for dataset in stores}
    ungated = {dataset: answered(imported_store(folders, dataset), dataset, UNGATED) for dataset in stores}
    own_table(stores, imported, ungated).publish(write=write)
    print(f"\nThe largest reply has {max(reply_bytes(imported, stores)):,} bytes.")
    if not options.no_peers:
        remembered = {dataset: after_remember(dataset) for dataset in stores}
        peer_table(folders, stores, imported, remembered).publish(write=write)
        if write:
            chart.update(folders, "quality", bars(folders, stores, imported, remembered))
