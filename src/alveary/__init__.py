"""One memory that all of a person's AI agents share and that the person governs."""

__version__ = "0.1.0"

# Every command and hook imports this module, so it imports nothing, not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from alveary.api import Agent as Agent
    from alveary.api import Result as Result
else:

    def __getattr__(name: str) -> object:
        if name not in ("Agent", "Result"):
            raise AttributeError(f"module 'alveary' has no attribute {name!r}")
        from alveary import api

        return getattr(api, name)
