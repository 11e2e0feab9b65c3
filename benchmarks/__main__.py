"""`python -m benchmarks NAME`. Each name is a module with `run(folders, options)` and perhaps `add_arguments`."""

import argparse
import importlib
from pathlib import Path

import platformdirs

from benchmarks.folders import CHECKOUT, Folders

BENCHMARKS = {
    "peers": "install the peers, fill their stores and save their answers",
    "stores": "build the Alveary stores that the others use, ahead of a timed run",
    "quality": "recall@10 and reply size, beside the peers",
    "behaviour": "junk, exact things, typos, changed facts, time, languages and packing",
    "pages": "every page of the browser interface, at 100,000 memories and 1,000 pending",
    "speed": "latency, start-up, memory and import rate, beside the peers",
    "load": "200 agents through two replicas on PostgreSQL, and search in a large account",
    "parity": "recall@10 on PostgreSQL beside SQLite",
}


def main() -> None:
    listing = "\n".join(f"  {name:10} {summary}" for name, summary in BENCHMARKS.items())
    first = argparse.ArgumentParser(
        "python -m benchmarks", epilog=f"benchmarks:\n{listing}", formatter_class=argparse.RawTextHelpFormatter
    )
    first.add_argument("name", choices=BENCHMARKS)
    first.add_argument("options", nargs=argparse.REMAINDER, help="see NAME --help")
    chosen = first.parse_args()

    benchmark = importlib.import_module(f"benchmarks.{chosen.name}")
    parser = argparse.ArgumentParser(f"python -m benchmarks {chosen.name}", description=benchmark.__doc__)
    parser.add_argument("--data", type=Path, default=CHECKOUT.parent / "shared" / "data", help="the retrieval sets")
    cache = platformdirs.user_cache_path("alveary-benchmarks")
    parser.add_argument("--cache", type=Path, default=cache, help=f"peers and filled stores (default: {cache})")
    parser.add_argument("--write", action="store_true", help="put the results into docs/benchmarks.md")
    if hasattr(benchmark, "add_arguments"):
        benchmark.add_arguments(parser)
    options = parser.parse_args(chosen.options)
    benchmark.run(Folders(options.data.resolve(), options.cache.resolve()), options)


if __name__ == "__main__":
    main()
