"""Does `pack_context` hold more of the evidence than search results cut to the same budget?"""

import re
from statistics import fmean

from benchmarks.client import Client
from benchmarks.datasets import SETS, datasets
from benchmarks.folders import Folders
from benchmarks.report import Table, verdict
from benchmarks.stores import imported_store
from benchmarks.systems.product import ALVEARY

BUDGET = 1_000
CHARACTERS_PER_TOKEN = 4


def measure(folders: Folders) -> Table:
    table = Table("packing", ["Set", "`pack_context`", "Search, cut", "Search for 50, cut", "Over budget", "Result"])
    for name in SETS:
        packed, ten, fifty, over = [], [], [], 0
        for dataset in datasets(folders.data, [name]):
            with ALVEARY.start(imported_store(folders, dataset)) as client:
                for question in dataset.questions():
                    text = client.call("pack_context", topic=question.question, budget_tokens=BUDGET).text
                    packed.append(question.recall(re.findall(r"^- \*\*(.+?)\*\*", text, re.MULTILINE)))
                    over += exceeds_budget(text)
                    ten.append(question.recall(cut_search(client, question.question, 10)))
                    fifty.append(question.recall(cut_search(client, question.question, 50)))
        figures = (f"{fmean(recalls):.3f}" for recalls in (packed, ten, fifty))
        table.add(name, *figures, f"{over} of {len(packed)}", verdict(fmean(packed) > fmean(ten) and not over))
    return table


def exceeds_budget(text: str) -> bool:
    """By the heading's own count, or by the least count that the text could have."""
    stated = re.search(r"~([\d,]+) tokens", text)
    return max(int(stated[1].replace(",", "")) if stated else 0, len(text) / CHARACTERS_PER_TOKEN) > BUDGET


def cut_search(client: Client, query: str, top_k: int) -> list[str]:
    """The hits that fit, in order. They are charged as bare entries at the lowest rate, which favours search."""
    keys, room = [], BUDGET * CHARACTERS_PER_TOKEN
    for item in client.call("search_memories", query=query, top_k=top_k).data["items"]:
        room -= len(f"- **{item['key']}**: {item['value']}\n")
        if room < 0:
            break
        keys.append(item["key"])
    return keys
