"""Every rule, once. What a door calls takes the App, and the Caller if there is one yet."""

from typing import TYPE_CHECKING

from alveary.lazy import submodules_of

if TYPE_CHECKING:
    from alveary.services import access as access
    from alveary.services import app as app
    from alveary.services import audit as audit
    from alveary.services import auth as auth
    from alveary.services import briefing as briefing
    from alveary.services import digest as digest
    from alveary.services import erasure as erasure
    from alveary.services import forgetting as forgetting
    from alveary.services import health as health
    from alveary.services import packing as packing
    from alveary.services import proposals as proposals
    from alveary.services import reading as reading
    from alveary.services import review as review
    from alveary.services import search as search
    from alveary.services import together as together
    from alveary.services import transfer as transfer
    from alveary.services import undo as undo
    from alveary.services import upkeep as upkeep
    from alveary.services import writing as writing
else:
    __getattr__ = submodules_of(__name__)
