"""A store with every kind of row in it. `python -m tests.faults.every_row` saves one as the format's fixture."""

import base64
import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

from sqlalchemy import select

from alveary.caller import ALL_SCOPES
from alveary.services import access
from alveary.services.auth import accounts, keys, sign_in, throttle
from alveary.store import copying, schema
from tests.support import sample
from tests.support.oauth import OAuthClient
from tests.support.world import World

FORMATS = Path(__file__).parent / "formats"
PASSWORD = "correct horse battery"
PICTURE = bytes(range(256))


def fill(world):
    """Returns the secrets that must go on working."""
    app = world.app
    sample.furnish(world)
    ada = world.agent("ada", door="direct")
    ada.remember(key="Đà Nẵng → 東京", value="'Quoted' \"text\"\\\r\n🐝", tags=["é", "Z"], ttl_seconds=10**9)
    ada.remember(key="manual", value="The pump runs all night. " * 60 + "The spare valve is in the blue drawer.")
    ada.remember_blob(key="picture", data=base64.b64encode(PICTURE).decode(), content_type="image/png")
    ada.remember(key="erased", value="Gone for good.")
    ada.redact_memory(key="erased")
    world.reject(ada.propose(content="Always deploy on Fridays.", client_id="first")["id"])
    world.add("diary", "I am thinking of moving to Lisbon.", vault="private")
    other = accounts.create(app, world.human, "other", PASSWORD)
    guest = world.agent("guest", door="direct", account_id=other.id)
    guest.remember(key="money", value="The other account counts in yen.")
    fleet = ada.create_fleet(name="crew", max_uses=2)
    guest.join_fleet(invite_token=fleet["invite_token"])
    ada.leave_hive_note(capsule={"version": "1", "goal": "Cross the accounts"}, fleet_id=fleet["fleet_id"])
    client = OAuthClient(world)
    tokens = client.tokens()
    client.request_id()
    throttle.count(app, throttle.Limit("tries", 5, 10**12, "anyone"))
    app.index.drain()
    return SimpleNamespace(
        key=keys.create(app, world.human, "ada", ALL_SCOPES)[1],
        session=sign_in.log_in(app, "other", PASSWORD, "here"),
        access_token=tokens["access_token"],
        invite=fleet["invite_token"],
    )


def assert_works(world):
    """What a user would look at first, in a store that `fill` made."""
    ada = world.agent("ada", door="direct")
    guest = world.agent("guest", door="direct", account_id=access.find_account(world.app, "other").id)
    assert ada.recall(key="Đà Nẵng → 東京").blocks[0]["text"] == "'Quoted' \"text\"\\\r\n🐝"
    assert base64.b64decode(ada.recall(key="picture").blocks[0]["data"]) == PICTURE
    assert ada.memory_history(key="commit-style")["count"] == 1
    assert "redacted" in ada.call("recall", key="erased").text
    assert "No memory found" in ada.fails("recall", key="diary")
    assert ada.search_memories(query="spare valve")["items"][0]["key"] == "manual"
    assert ada.search_memories(query="how do we represent currency amounts")["items"][0]["key"] == "money"
    assert "yen" in guest.recall(key="money").text
    assert sign_in.log_in(world.app, "other", PASSWORD, "here")
    assert ada.remember(key="new", value="Written afterwards.").sentence == "Stored memory 'new'."
    assert ada.search_memories(query="afterwards")["items"][0]["key"] == "new"


def all_rows(store):
    with store.read() as tx:
        return {table.name: sorted(map(repr, tx.execute(select(table)))) for table in copying.TABLES}


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ALVEARY_HOME"] = folder
        with closing(World(Path(folder))) as world:
            fill(world)
            with closing(sqlite3.connect(world.app.store.dialect.path)) as database:
                dump = "\n".join(database.iterdump()).replace(folder, "/home/ada")
    (FORMATS / f"{schema.VERSION}.sql").write_bytes(f"{dump}\n".encode())


if __name__ == "__main__":
    main()
