"""Agents working together: the board, capsules and fleets."""

from typing import TYPE_CHECKING

from alveary.lazy import submodules_of

if TYPE_CHECKING:
    from alveary.services.together import board as board
    from alveary.services.together import capsules as capsules
    from alveary.services.together import claims as claims
    from alveary.services.together import fleets as fleets
    from alveary.services.together import membership as membership
    from alveary.services.together import resuming as resuming
    from alveary.services.together import sessions as sessions
else:
    __getattr__ = submodules_of(__name__)
