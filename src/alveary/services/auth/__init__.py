"""Credentials for the server and the page: passwords, keys and OAuth."""

from typing import TYPE_CHECKING

from alveary.lazy import submodules_of

if TYPE_CHECKING:
    from alveary.services.auth import accounts as accounts
    from alveary.services.auth import keys as keys
    from alveary.services.auth import sign_in as sign_in
else:
    __getattr__ = submodules_of(__name__)
