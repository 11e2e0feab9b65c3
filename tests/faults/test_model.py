"""A model that is missing or half downloaded, on a machine with no network."""

import shutil
from pathlib import Path

from huggingface_hub.constants import HF_HUB_CACHE

from alveary.search.models import DEFAULT_MODEL

REPOSITORY = f"models--{DEFAULT_MODEL.replace('/', '--')}"
WEIGHTS = "onnx/model_quantized.onnx"


def _cut(path):
    path.write_bytes(path.read_bytes()[:100_000])


SPOILERS = {
    "missing": shutil.rmtree,
    "weights not there yet": lambda snapshot: (snapshot / WEIGHTS).unlink(),
    "weights cut short": lambda snapshot: _cut(snapshot / WEIGHTS),
    "tokenizer cut short": lambda snapshot: _cut(snapshot / "tokenizer.json"),
}


def test_search_falls_back_on_keywords_says_so_and_catches_up_later(world):
    cached = Path(HF_HUB_CACHE, REPOSITORY)
    commit, agents = (cached / "refs" / "main").read_text().strip(), {}
    for number, (fault, spoil) in enumerate(SPOILERS.items()):
        snapshot = world.scratch / fault / REPOSITORY / "snapshots" / commit
        (snapshot / "onnx").mkdir(parents=True)
        shutil.copytree(cached / "refs", snapshot.parents[1] / "refs")
        for name in (WEIGHTS, "tokenizer.json"):
            shutil.copyfile(cached / "snapshots" / commit / name, snapshot / name)
        spoil(snapshot)
        offline = {"HF_HUB_CACHE": str(world.scratch / fault), "HF_HUB_OFFLINE": "1"}
        agents[fault] = world.agent(f"agent-{number}", door="stdio", env=offline)

    for fault, agent in agents.items():
        agent.remember(key=fault, value="The boiler is serviced in May.")
        found, missed = agent.search_memories(query="boiler"), agent.search_memories(query="heating maintenance")
        assert fault in [item["key"] for item in found["items"]]
        assert missed["items"] == []
        assert "keywords only" in found.text
        assert "keywords only" in missed.text

    assert world.app.index.drain() is None
    assert world.agent().search_memories(query="heating maintenance")["count"] == len(SPOILERS)
