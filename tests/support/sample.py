"""A small store with something of every kind in it, as a few weeks of work would leave it."""

from contextlib import contextmanager
from unittest import mock

from alveary import clock
from alveary.caller import READ
from alveary.services import access
from alveary.services.auth import keys
from alveary.services.together import fleets

CONFIRMED = {
    "deploy-window": ("Deploys go out on Tuesdays and Thursdays, after the 10:00 standup.", ["release"]),
    "test-command": ("Run the tests with npm test. They need a local Postgres 15 on port 5432.", ["testing"]),
    "commit-style": ("Small commits with a short imperative subject. The body says why.", ["pinned", "git"]),
    "session-store": ("Sessions are kept in Redis, with a lifetime of 24 hours.", ["architecture"]),
    "money": ("Prices are integers in cents everywhere. Never use floats for money.", ["pinned", "architecture"]),
    "legacy-export": ("The nightly CSV export to the warehouse runs at 02:00 UTC.", ["ops"]),
}
NOTES = {
    "flaky-checkout": "checkout.spec.ts fails about one run in ten, when the mock clock crosses midnight.",
    "image-sizes": "Product images are resized at the edge, so the build has no image step.",
    "webhook-retries": "The payment provider retries a webhook for three days. Handlers must be idempotent.",
    "search-index": "Rebuilding the catalogue's search index takes about four minutes on staging.",
}


@contextmanager
def earlier(span):
    real = clock.now
    with mock.patch.object(clock, "now", lambda: real() - span):
        yield


def furnish(world):
    shop, billing = world.repository("storefront"), world.repository("billing")
    with earlier(27 * clock.DAY):
        claude, codex = world.agent("claude-code", shop, door="direct"), world.agent("codex", shop, door="direct")
        cursor = world.agent("cursor", billing, door="direct")
        _govern(world)
    for place, (key, (value, tags)) in enumerate(CONFIRMED.items()):
        with earlier((25 - 3 * place) * clock.DAY):
            world.add(key, value, tags=tags)
    for place, (key, value) in enumerate(NOTES.items()):
        with earlier((7 - 2 * place) * clock.DAY):
            (claude, codex)[place % 2].remember(key=key, value=value, tags=["gotcha"])
    with earlier(3 * clock.DAY):
        world.add("commit-style", "Small commits with a short imperative subject. The body says why, not what.")
        codex.remember(key="old-port", value="The dev server listens on port 3000.")
        codex.forget(key="old-port")
    _propose(claude, codex, cursor)
    _cooperate(claude, codex, cursor)


def _govern(world):
    app, human = world.app, world.human
    fleets.ensure_default(app, human, ["claude-code", "codex"])
    access.set_policy(app, human, "cursor", "review")
    access.set_grant(app, human, "claude-code", "private", granted=True)
    keys.create(app, human, "nightly-ci", [READ], "Release checks")


def _propose(claude, codex, cursor):
    with earlier(52 * clock.MINUTE):
        text = "Run the tests with pnpm test. They need a local Postgres 17 on port 5432, which make db starts."
        codex.remember(key="test-command", value=text)
    with earlier(18 * clock.MINUTE):
        text = "Sessions are kept in signed cookies now, with a lifetime of 14 days. Redis is only a cache."
        claude.propose(content=text, title="Sessions moved out of Redis", tags=["architecture"])
    with earlier(6 * clock.MINUTE):
        text = "Invoice numbers must have no gaps, so take one inside the transaction that saves the invoice."
        cursor.propose(content=text, vault="reference", tags=["invoices", "legal"])
    with earlier(2 * clock.MINUTE):
        claude.forget(key="legacy-export")


def _cooperate(claude, codex, cursor):
    with earlier(90 * clock.MINUTE):
        cursor.say(summary="VAT rounding is fixed, and all 41 invoice tests pass.", stage="done", task_id="vat")
    with earlier(35 * clock.MINUTE):
        codex.say(summary="Moving the cart to the new pricing API.", stage="start", task_id="cart-pricing")
    with earlier(12 * clock.MINUTE):
        summary = "Cookie sessions are in. The logout test still expects Redis: can you update it?"
        claude.say(summary=summary, kind="handoff", to="codex", refs=["tests/auth/logout.spec.ts"])
        capsule = {
            "version": "1",
            "goal": "Move sessions from Redis to signed cookies",
            "done": "Signing, key rotation and the login flow. Staging has run on it for a day.",
            "next": "Update logout.spec.ts, then remove the Redis session client.",
            "refuted": ["Keeping the cart in the cookie: it passes 4 KB at about 30 items."],
            "do_not": "Do not rotate the signing key before Thursday's deploy.",
            "receipts": ["pnpm test auth: 57 passed, 1 failed"],
        }
        claude.close_session(capsule=capsule)
