"""Agents: what each may do, and the keys and grants that let it in."""

from typing import get_args

from starlette.responses import Response

from alveary.caller import ALL_SCOPES, READ, Policy
from alveary.services import access
from alveary.services.auth import keys
from alveary.web.routing import Endpoints
from alveary.web.visit import Visit

POLICIES: tuple[Policy, ...] = get_args(Policy)

endpoints = Endpoints()


@endpoints.get("/agents")
def agents(visit: Visit) -> Response:
    app, caller = visit.app, visit.caller
    return visit.page(
        "agents.html",
        agents=sorted(access.list_agents(app, caller), key=lambda agent: bool(agent.revoked_at)),
        credentials=keys.list_credentials(app, caller),
        default_policy=access.default_policy(app, caller),
        vaults=access.vaults(app, caller),
    )


@endpoints.post("/agents/{name}/policy")
def set_policy(visit: Visit) -> Response:
    name, policy = visit.text("name"), visit.choice("policy", POLICIES)
    access.set_policy(visit.app, visit.caller, name, policy)
    outcome = "now writes notes directly" if policy == "direct" else "now needs your approval for every change"
    return visit.done(f"{name} {outcome}.", "/agents")


@endpoints.post("/agents/{name}/grant")
def set_grant(visit: Visit) -> Response:
    name, vault, granted = visit.text("name"), visit.text("vault"), visit.flag("granted")
    access.set_grant(visit.app, visit.caller, name, vault, granted=granted)
    return visit.done(f"{name} {'now sees' if granted else 'no longer sees'} the vault “{vault}”.", "/agents")


@endpoints.post("/agents/{name}/revoke")
def revoke(visit: Visit) -> Response:
    access.revoke(visit.app, visit.caller, visit.text("name"))
    return visit.done(f"Revoked {visit.text('name')}.", "/agents")


@endpoints.post("/default-policy")
def set_default_policy(visit: Visit) -> Response:
    access.set_default_policy(visit.app, visit.caller, visit.choice("policy", POLICIES))
    return visit.done("Saved. Agents that you have already keep their policy.", "/agents")


@endpoints.post("/vaults")
def add_vault(visit: Visit) -> Response:
    vault = access.add_vault(visit.app, visit.caller, visit.text("name"), private=visit.flag("private"))
    return visit.done(f"Added the vault “{vault.name}”.", "/agents")


@endpoints.post("/keys")
def create_key(visit: Visit) -> Response:
    scopes = [READ] if visit.flag("read_only") else ALL_SCOPES
    credential, secret = keys.create(visit.app, visit.caller, visit.text("agent"), scopes, visit.text("label").strip())
    return visit.page("key.html", credential=credential, secret=secret)


@endpoints.post("/credentials/{id}/revoke")
def revoke_credential(visit: Visit) -> Response:
    credential = keys.revoke(visit.app, visit.caller, visit.text("id"))
    return visit.done(f"Revoked. {credential.agent} cannot use it from its next call on.", "/agents")
