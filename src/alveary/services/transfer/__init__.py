"""Memories in and out: import, export and backups."""

from typing import TYPE_CHECKING

from alveary.lazy import submodules_of

if TYPE_CHECKING:
    from alveary.services.transfer import backups as backups
    from alveary.services.transfer import exporting as exporting
    from alveary.services.transfer import importing as importing
else:
    __getattr__ = submodules_of(__name__)
