"""Every rule, once. Each function takes the App and a Caller.

Modules load on first use, as `services.writing`, so that a server can list its tools before SQLAlchemy is imported.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from alveary.services import access as access
    from alveary.services import accounts as accounts
    from alveary.services import app as app
    from alveary.services import audit as audit
    from alveary.services import backups as backups
    from alveary.services import board as board
    from alveary.services import briefing as briefing
    from alveary.services import capsules as capsules
    from alveary.services import claims as claims
    from alveary.services import consent as consent
    from alveary.services import digest as digest
    from alveary.services import erasure as erasure
    from alveary.services import exporting as exporting
    from alveary.services import fleets as fleets
    from alveary.services import forgetting as forgetting
    from alveary.services import health as health
    from alveary.services import importing as importing
    from alveary.services import keys as keys
    from alveary.services import membership as membership
    from alveary.services import packing as packing
    from alveary.services import proposals as proposals
    from alveary.services import reading as reading
    from alveary.services import resuming as resuming
    from alveary.services import review as review
    from alveary.services import search as search
    from alveary.services import sessions as sessions
    from alveary.services import sign_in as sign_in
    from alveary.services import undo as undo
    from alveary.services import upkeep as upkeep
    from alveary.services import writing as writing
else:

    def __getattr__(name: str) -> ModuleType:
        if name.startswith("_"):
            raise AttributeError(name)
        return import_module(f"{__name__}.{name}")
