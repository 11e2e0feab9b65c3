"""Install the peers outside the project, fill their stores and save their answers. It resumes if stopped."""

import argparse
import itertools
import sys

from benchmarks.answers import fill, is_filled, save_answers
from benchmarks.datasets import datasets, filler, short_texts
from benchmarks.folders import Folders
from benchmarks.systems.peers import Peer, all_peers

TIMED_SIZE = 10_000
STEPS = ("install", "speed", "quality")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--python", default=sys.executable, help="a Python that can load SQLite extensions")
    parser.add_argument("--peer", action="append", help="only this peer")
    parser.add_argument("--step", action="append", choices=STEPS, help="only this step")
    parser.add_argument("--store", action="append", help="only this quality store, such as chat-26")


def run(folders: Folders, options: argparse.Namespace) -> None:
    steps = options.step or STEPS
    for peer in all_peers(folders.cache):
        if options.peer and peer.name not in options.peer:
            continue
        if "install" in steps and not peer.installed:
            print(f"{peer.name}: installing", flush=True)
            peer.install(options.python)
        if "speed" in steps:
            print(f"{peer.name}: writing {TIMED_SIZE:,} memories", flush=True)
            texts = itertools.islice(filler(short_texts(folders.data)), TIMED_SIZE)
            home = folders.store(peer.name, str(TIMED_SIZE))
            fill(peer, home, {f"m{number}": text for number, text in enumerate(texts)})
        if "quality" in steps:
            for dataset in datasets(folders.data):
                if not options.store or dataset.name in options.store:
                    print(f"{peer.name}: {dataset.name}", flush=True)
                    save_answers(folders, peer, dataset)


def timed_peers(folders: Folders) -> list[Peer]:
    """The peers whose store for timing is full."""
    return [peer for peer in all_peers(folders.cache) if is_filled(folders.store(peer.name, str(TIMED_SIZE)))]
