"""Loaded by schemathesis in its own process."""

import schemathesis


@schemathesis.hook
def before_call(context, case, kwargs):
    """A call to the board may wait for 25 s, which would only slow the test."""
    if isinstance(case.body, dict):
        case.body.pop("wait_seconds", None)
