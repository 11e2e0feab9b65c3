"""The `alveary` program with nothing withheld as junk, to measure what withholding costs in recall."""

from unittest.mock import patch

import numpy as np

from alveary.cli import main
from alveary.search.signals import Evidence


def _everything(*arguments: object, **_: object) -> object:
    (evidence,) = (argument for argument in arguments if isinstance(argument, Evidence))
    return np.ones(len(evidence.rows), bool)


if __name__ == "__main__":
    with patch("alveary.search.relevance.worth_showing", _everything):
        main()
