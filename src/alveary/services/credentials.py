"""Spot unmistakable credentials in text, so that they are not handed to every agent."""

import re

from alveary.errors import InvalidInput

# Each pattern starts with a literal, which keeps a scan of 10 MiB quick.
_SHAPES = [
    (kind, re.compile(pattern, re.ASCII))
    for kind, pattern in [
        ("a private key block", r"PRIVATE KEY(?: BLOCK)?-----[\s\S]{0,300}?([A-Za-z0-9+/]{32})"),
        ("an AWS access key", r"AKIA(?<!\wAKIA)([A-Z0-9]{16})\b"),
        ("an AWS access key", r"ASIA(?<!\wASIA)((?=[A-Z]*\d)[A-Z0-9]{16})\b"),
        ("a Google API key", r"AIza(?<!\wAIza)([\w-]{35})(?![\w-])"),
        ("an Azure storage key", r"AccountKey=([A-Za-z0-9+/]{86})=="),
        ("a DigitalOcean token", r"dop_v1_([a-f0-9]{64})"),
        ("a GitHub token", r"gh[pousr]_([A-Za-z0-9]{36})"),
        ("a GitHub token", r"github_pat_(\w{40})"),
        ("a GitLab token", r"glpat-([\w-]{20})"),
        ("a Slack token", r"xox[abeprs]-\d{8,14}-([\w-]{16})"),
        ("a Stripe key", r"k_live_([A-Za-z0-9]{20})"),
        ("an Anthropic API key", r"sk-ant-[a-z]{2,8}\d\d-([\w-]{40})"),
        ("an OpenAI API key", r"sk-(?<![\w-]sk-)(?:(?:proj|svcacct|admin)-([\w-]{40})|([A-Za-z0-9]{48})\b)"),
        ("a Hugging Face token", r"hf_(?<!\whf_)((?=[a-z]*[A-Z])[A-Za-z]{34})\b"),
        ("an npm token", r"npm_(?<!\wnpm_)([A-Za-z0-9]{36})\b"),
        ("a PyPI token", r"pypi-AgE([\w-]{50})"),
        ("an Alveary key, token or invite", r"alv_[a-z]{1,16}_([a-f0-9]{48})"),
    ]
]
_PLACEHOLDER = re.compile(r"example|placeholder|redacted|your|x{6}", re.IGNORECASE)


def find_credential(text: str) -> str | None:
    """The kind of a credential in the text, if there is one."""
    for kind, shape in _SHAPES:
        for found in shape.finditer(text):
            secret = found[found.lastindex or 0]
            if len(set(secret)) > 3 and not _PLACEHOLDER.search(secret):
                return kind
    return None


def refuse_credentials(*texts: str | None) -> None:
    if kind := find_credential("\n".join(filter(None, texts))):
        raise InvalidInput(
            f"Refused: the text holds {kind}, which other agents could read. "
            "Leave the secret out and say where it is kept. Nothing was stored."
        )
