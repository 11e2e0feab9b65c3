from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from alveary import clock
from alveary.errors import Conflict, Forbidden, InvalidInput, TooManyRequests
from alveary.services.auth import accounts, sign_in
from alveary.store import schema
from tests.support.oauth import OAuthClient

PASSWORD = "a long enough password"


def attempt(world, password, address="192.0.2.1", account="default"):
    try:
        return sign_in.signed_in(world.app, sign_in.log_in(world.app, account, password, address)).account_id
    except (Forbidden, TooManyRequests) as error:
        return type(error)


def test_a_password_opens_only_its_own_account(world, quick_hashes):
    team = accounts.create(world.app, world.human, "Team", PASSWORD)
    assert attempt(world, PASSWORD, account=" TEAM ") == team.id
    for account, password in [("default", PASSWORD), ("default", ""), ("team", "wrong"), ("no\0\ud800", PASSWORD)]:
        assert attempt(world, password, account=account) is Forbidden
    with pytest.raises(Conflict):
        accounts.create(world.app, world.human, "team")
    with pytest.raises(InvalidInput, match="at least 10"):
        accounts.set_password(world.app, world.human, "short")


def test_guesses_are_limited_even_in_a_burst_and_do_not_lock_the_owner_out(world, quick_hashes, skip_ahead):
    accounts.set_password(world.app, world.human, PASSWORD)
    assert {attempt(world, PASSWORD) for _ in range(12)} == {world.account_id}
    with ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(lambda guess: attempt(world, str(guess)), range(16)))
    assert (outcomes.count(Forbidden), outcomes.count(TooManyRequests)) == (10, 6)
    assert attempt(world, PASSWORD) is TooManyRequests
    assert attempt(world, PASSWORD, "192.0.2.2") == world.account_id
    skip_ahead(15 * clock.MINUTE)
    assert attempt(world, PASSWORD) == world.account_id


def test_a_link_works_once_and_links_and_sessions_expire(world, skip_ahead):
    link, late = (sign_in.new_link(world.app, world.human) for _ in range(2))
    assert sign_in.signed_in(world.app, link) is None
    session = sign_in.redeem_link(world.app, link)
    for used in (link, session):
        with pytest.raises(Forbidden):
            sign_in.redeem_link(world.app, used)
    skip_ahead(sign_in.LINK_LIFE)
    with pytest.raises(Forbidden):
        sign_in.redeem_link(world.app, late)
    assert sign_in.signed_in(world.app, session).is_human
    skip_ahead(sign_in.SESSION_LIFE)
    assert sign_in.signed_in(world.app, session) is None


def test_a_new_password_signs_browsers_out_and_a_lock_shuts_out_everyone(world, quick_hashes):
    ada = world.agent(door="rest")
    session = sign_in.redeem_link(world.app, sign_in.new_link(world.app, world.human))
    accounts.set_password(world.app, world.human, PASSWORD)
    assert sign_in.signed_in(world.app, session) is None
    ada.ping()
    accounts.lock(world.app, world.human)
    assert attempt(world, PASSWORD) is Forbidden
    assert "revoked" in ada.fails("ping")


def test_the_store_holds_no_secret(world):
    accounts.set_password(world.app, world.human, PASSWORD)
    client = OAuthClient(world, token_endpoint_auth_method="client_secret_post")
    client_secret, code = client.registration.json()["client_secret"], client.code()
    tokens = client.exchange(code, client_secret=client_secret).json()
    secrets = [PASSWORD, client_secret, code, tokens["access_token"], tokens["refresh_token"], client.request_id()]
    secrets += [world.agent(door="rest").key, sign_in.new_link(world.app, world.human)]
    secrets.append(sign_in.log_in(world.app, "default", PASSWORD, "192.0.2.1"))
    with world.app.store.read() as tx:
        stored = repr([tx.execute(select(table)).all() for table in schema.metadata.sorted_tables])
    assert [secret for secret in secrets if secret[-20:] in stored] == []
    assert "$argon2id$" in stored
