"""The model loads on one thread while the first call runs on another, and both import NumPy."""

import subprocess
import sys
from pathlib import Path

import pytest

import alveary

SOURCE = Path(alveary.__file__).parents[1]
USERS = [
    ".".join(path.relative_to(SOURCE).with_suffix("").parts)
    for path in sorted((SOURCE / "alveary").rglob("*.py"))
    if "import numkong" in path.read_text("utf-8")
]
RACE = """
import importlib, sys, threading, time
import alveary.services.app

halfway = threading.Event()

def hold(event, arguments):
    if event == "import" and arguments[0] == "numpy.__config__" and not halfway.is_set():
        halfway.set()
        time.sleep(0.3)

sys.addaudithook(hold)
threading.Thread(target=importlib.import_module, args=["numpy"]).start()
assert halfway.wait(60)
importlib.import_module(sys.argv[1])
"""


@pytest.mark.parametrize("module", USERS)
def test_a_module_loads_while_another_thread_is_halfway_through_numpy(module):
    done = subprocess.run([sys.executable, "-c", RACE, module], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
