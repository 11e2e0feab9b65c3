"""Latency, start-up, memory and import rate through stdio, with default settings. Run it on a quiet machine."""

import argparse
import importlib
import platform
import sqlite3
import time
from importlib.metadata import version
from pathlib import Path

import psutil

from benchmarks.folders import Folders
from benchmarks.report import replace_section

PARTS = ("rivals", "scale", "tools", "agents", "importing", "commands", "large_value", "transports")
"""Modules of this package, each with a `measure` that yields its tables."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--part", action="append", choices=PARTS, help="only this part")


def run(folders: Folders, options: argparse.Namespace) -> None:
    machine = describe_machine()
    print(machine)
    if options.write:
        replace_section("machine", machine)
    for part in options.part or PARTS:
        started = time.monotonic()
        for table in importlib.import_module(f"{__name__}.{part}").measure(folders, write=options.write):
            table.publish(write=options.write)
        print(f"\n({part} took {time.monotonic() - started:.0f} s)", flush=True)


def describe_machine() -> str:
    details = Path("/proc/cpuinfo")
    lines = details.read_text().splitlines() if details.exists() else []
    processor = next((line.partition(": ")[2] for line in lines if line.startswith("model name")), platform.machine())
    return (
        f"Measured on {psutil.cpu_count()} cores ({processor}) with {psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, "
        f"mcp {version('mcp')} and onnxruntime {version('onnxruntime')}. Other work was using "
        f"{psutil.cpu_percent(1):.0f}% of the CPU when the timed run began."
    )
