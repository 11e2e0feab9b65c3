import hashlib
import uuid

import pytest

from alveary.services.credentials import find_credential
from alveary.tokens import new_secret

NOISE = "Zk3pQ9vTb7LmW2cRf8YhN4sDg6JuA1eXo5KiV0qB"


@pytest.mark.parametrize(
    ("prefix", "body", "kind"),
    [
        ("-----BEGIN OPENSSH PRIVATE", f" KEY-----\n{NOISE}\n", "private key"),
        ("-----BEGIN RSA PRIVATE", f" KEY-----\\nProc-Type: 4,ENCRYPTED\\n\\n{NOISE}", "private key"),
        ("AKIA", NOISE[:16].upper(), "AWS"),
        ("AIza", NOISE[:35], "Google"),
        ("ghs_", NOISE[:36], "GitHub"),
        ("github_pat_", NOISE * 2, "GitHub"),
        ("glpat-", NOISE[:20], "GitLab"),
        ("xoxb-", f"1234567890-{NOISE}", "Slack"),
        ("sk_live_", NOISE[:24], "Stripe"),
        ("sk-ant-api03-", NOISE * 2, "Anthropic"),
        ("sk-proj-", NOISE * 2, "OpenAI"),
        pytest.param("", new_secret("key"), "Alveary", id="ours"),
    ],
)
def test_credentials_are_named(prefix, body, kind):
    assert kind in find_credential(f"export SECRET={prefix}{body} # do not share")


@pytest.mark.parametrize(
    "text",
    [
        hashlib.sha256(b"x").hexdigest(),
        str(uuid.UUID(int=2**100 + 12345)),
        "AKIA" + "IOSFODNN7EXAMPLE",
        "ghp_" + "x" * 36,
        "ghp_" + "0" * 36,
        "Set GITHUB_TOKEN=ghp_<your token> or ${TOKEN}",
        "sk-ant-api03-your-key-goes-here-and-it-is-quite-long-really",
        "A key file starts with -----BEGIN PRIVATE" + " KEY----- and is never committed.",
        "task-proj-" + NOISE * 2,
        "ASIAPACIFICSOUTHEAST",
    ],
)
def test_hashes_and_placeholders_are_not_credentials(text):
    assert find_credential(text) is None
