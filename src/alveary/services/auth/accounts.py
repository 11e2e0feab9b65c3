"""Accounts and their passwords. Only whoever runs the server makes one: there is no sign-up."""

import threading
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from alveary.caller import Caller
from alveary.errors import Conflict, InvalidInput
from alveary.services import access
from alveary.services.app import App
from alveary.services.auth import keys
from alveary.store import accounts, activity
from alveary.store.auth import credentials, sign_ins
from alveary.store.records import Account
from alveary.text import check_text
from alveary.tokens import new_secret

PASSWORD_LEAST = 10
PASSWORD_MOST = 1_024

_HASHER = PasswordHasher()
# Each hash takes 64 MiB, so a crowd at the login page has to queue.
_hashing = threading.BoundedSemaphore(2)


def create(app: App, caller: Caller, name: str, password: str | None = None) -> Account:
    caller.require_human()
    name = access.clean_name(name, "an account")
    hashed = None if password is None else _hash(password)
    with app.store.write(None) as tx:
        if accounts.account_named(tx, name):
            raise Conflict(f"The account '{name}' exists already.")
        account = access.open_account(tx, name)
        sign_ins.replace_password(tx, account.id, hashed)
    return account


def list_accounts(app: App, caller: Caller) -> dict[Account, bool]:
    """Each with whether it has a password. This is for the command line, whose user holds the whole store."""
    caller.require_human()
    with app.store.read() as tx:
        protected = sign_ins.with_password(tx)
        return {account: account.id in protected for account in accounts.all_accounts(tx)}


def set_password(app: App, caller: Caller, password: str) -> None:
    """It signs out every browser of the account."""
    caller.require_human()
    hashed = _hash(password)
    with app.store.write(caller.account_id) as tx:
        sign_ins.replace_password(tx, caller.account_id, hashed)
        activity.log(tx, caller.account_id, caller.name, "set password")


def lock(app: App, caller: Caller) -> None:
    """Take away the password and every browser session, key and grant. The memories stay."""
    caller.require_human()
    with app.store.write(caller.account_id) as tx:
        sign_ins.replace_password(tx, caller.account_id, None)
        for credential in credentials.of_account(tx, caller.account_id):
            keys.withdraw(tx, credential, by=caller.name)
        activity.log(tx, caller.account_id, caller.name, "locked account")


def password_matches(hashed: str | None, password: str) -> bool:
    """It takes as long without a hash, so the time does not tell which accounts exist."""
    with _hashing:
        try:
            return _HASHER.verify(hashed or _decoy(), password.encode("utf-8", "replace"))
        except VerifyMismatchError:
            return False


def _hash(password: str) -> str:
    check_text("The password", password, PASSWORD_MOST)
    if len(password) < PASSWORD_LEAST:
        raise InvalidInput(f"The password needs at least {PASSWORD_LEAST} characters.")
    with _hashing:
        return _HASHER.hash(password)


@cache
def _decoy() -> str:
    return _HASHER.hash(new_secret("decoy"))
