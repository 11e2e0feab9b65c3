import json
import logging

from alveary.server.logs import JsonLines


def test_neither_an_exception_nor_a_library_can_put_text_in_the_log():
    private = "zanzi" + "bar"
    try:
        raise ValueError(private)
    except ValueError as error:
        failure = (ValueError, error, error.__traceback__)
    ours = logging.LogRecord("alveary.x", logging.ERROR, "x.py", 1, "It failed", (), failure)
    theirs = logging.LogRecord("mcp.server", logging.WARNING, "runner.py", 7, "Bad: %s", (private,), failure)
    lines = [JsonLines().format(record) for record in (ours, theirs)]
    assert private not in "".join(lines)
    assert [(line["message"], line["error"]) for line in map(json.loads, lines)] == [
        ("It failed", "ValueError"),
        ("reported at runner.py:7", "ValueError"),
    ]
