"""The programs in tests/node, which were written by others or on others' libraries."""

import shutil
from pathlib import Path

import pytest

NODE_FOLDER = Path(__file__).parents[1] / "node"
PACKAGES = NODE_FOLDER / "node_modules" / "@modelcontextprotocol"

needs_node = pytest.mark.skipif(
    not (shutil.which("node") and PACKAGES.is_dir()), reason="needs Node.js and `npm install --prefix tests/node`"
)
