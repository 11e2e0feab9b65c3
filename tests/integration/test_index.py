"""The index stays true to the memories: across processes, without a model, and when the model changes."""

import random
import shutil
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import onnx
import pytest
from huggingface_hub import hf_hub_download

from alveary import clock
from alveary.search.models import DEFAULT_MODEL
from alveary.services import search
from alveary.services.app import App
from alveary.store.sqlite import mirror
from alveary.store.sqlite import retrieval as sqlite_retrieval
from tests.support.searching import FILLER, fill, found

PET, PARAPHRASE = "My dog is a beagle called Biscuit.", "Which animal do I own?"


def other_model(folder, width):
    """The real model with its output turned into another space."""
    model = onnx.load(hf_hub_download(DEFAULT_MODEL, "onnx/model_quantized.onnx", local_files_only=True))
    turn = np.linalg.qr(np.random.default_rng(width).normal(size=(384, width)))[0].astype(np.float32)
    model.graph.initializer.append(onnx.numpy_helper.from_array(turn, "turn"))
    model.graph.node.append(onnx.helper.make_node("MatMul", [model.graph.output.pop().name, "turn"], ["turned"]))
    model.graph.output.append(onnx.helper.make_tensor_value_info("turned", onnx.TensorProto.FLOAT, None))
    folder.mkdir()
    onnx.save(model, folder / "model.onnx")
    shutil.copy(hf_hub_download(DEFAULT_MODEL, "tokenizer.json", local_files_only=True), folder)
    return str(folder)


def settled(app, caller, query):
    """Search until the background has caught up."""
    for _ in range(1_200):
        if not (result := search.search(app, caller, query)).notice:
            return [hit.memory.key for hit in result.hits]
        time.sleep(0.05)
    raise AssertionError(result.notice)


def test_a_change_of_model_never_mixes_spaces_and_other_processes_follow(world):
    fill(world, {"pet": PET, "invoices": "Invoices are sent on the first of the month."})
    assert found(world, PARAPHRASE) == ["pet"]
    for width in (320, 384):
        name = other_model(world.scratch / f"model-{width}", width)
        switched = world.keep(App(replace(world.app.settings, model=name)))
        first = search.search(switched, world.human, "beagle")
        assert [hit.memory.key for hit in first.hits] == ["pet"]
        assert "Still embedding 2 passages" in first.notice
        assert settled(switched, world.human, PARAPHRASE) == ["pet"]
        assert settled(world.app, world.human, PARAPHRASE) == ["pet"]
        assert world.app.index.model().name == name


def test_without_a_model_words_are_found_and_the_stores_vectors_are_left_alone(world):
    fill(
        world,
        {
            "pet": PET,
            "vet": "The beagle Biscuit saw a vet.",
            "zh": "周五之前完成数据库迁移",
            "ja": "来週の会議は大阪です",
        },
    )
    broken = world.keep(App(replace(world.app.settings, model=str(world.scratch))))
    queries = {"dogs": ["pet"], "迁移": ["zh"], "大阪": ["ja"], PARAPHRASE: []}
    assert {query: found(world, query, app=broken) for query in queries} == queries
    related = search.related(broken, world.human, "pet", 5)
    assert [hit.memory.key for hit in related.hits] == ["vet"]
    assert "keywords only" in related.notice
    assert "tokenizer.json" in broken.index.drain()
    assert search.search(world.app, world.human, PARAPHRASE).notice is None


def test_a_long_value_is_embedded_in_the_background_by_whichever_process_runs(world):
    with App(replace(world.app.settings, model=str(world.scratch))) as without_model:
        world.app, running = without_model, world.app
        world.add("minutes", FILLER * 80 + "\n\n" + PET * 12)
    assert settled(running, world.human, PARAPHRASE) == ["minutes"]


def test_an_expired_memory_leaves_the_results_with_no_write(world, monkeypatch):
    world.add("pet", PET, ttl_seconds=60)
    assert found(world, "beagle") == ["pet"]
    later = clock.now() + clock.HOUR
    monkeypatch.setattr(clock, "now", lambda: later)
    assert found(world, "beagle") == []


@pytest.mark.sqlite_only
@pytest.mark.parametrize("log_length", [3, 1_000])
def test_a_mirror_that_follows_changes_answers_like_one_loaded_afresh(world, monkeypatch, log_length):
    monkeypatch.setattr(sqlite_retrieval, "LOG_LENGTH", log_length)
    monkeypatch.setattr(mirror, "_BLOCK_ROWS", 8)
    chance, ada, follower = random.Random(1), world.agent(), world.keep(App())
    words = ["beagle", "invoice", "server", "garden"]

    def answers(app):
        asked = ((word, tags) for word in words for tags in ([], ["a"]))
        return [search.search(app, world.human, word, tags=tags) for word, tags in asked]

    for step in range(60):
        key, value = f"k{chance.randrange(8)}", f"The {' and the '.join(chance.sample(words, 2))}. "
        if chance.random() < 0.25:
            ada.call("forget", key=key)
        else:
            vault, tags = chance.choice(["current", "todo"]), chance.choice([None, [], ["a"]])
            ada.remember(key=key, value=value * chance.choice([1, 1, 30]), vault=vault, tags=tags)
        if step % 6 == 0:
            answers(follower)
    expected = answers(world.keep(App()))
    assert answers(follower) == expected
    assert any(each.hits for each in expected)


def test_an_edit_by_another_thread_during_a_search_does_not_hide_the_memory(world, monkeypatch):
    world.add("pet", PET)
    index, human = world.app.index, world.human
    real_model = index.model

    def edit_once_the_snapshot_is_taken(tx):
        monkeypatch.setattr(index, "model", real_model)
        model = real_model(tx)
        world.add("pet", f"{PET} He is four.")
        return model

    monkeypatch.setattr(index, "model", edit_once_the_snapshot_is_taken)
    assert found(world, "beagle", caller=human) == ["pet"]


def test_a_keyed_read_loads_no_model_and_a_cached_model_no_network_client(world):
    world.add("pet", PET)
    script = """if True:
        import sys
        from alveary.services import access, reading, search
        from alveary.services.app import App
        app = App()
        human = access.human(app, access.find_account(app).id)
        reading.recall(app, human, "pet")
        assert not {"numpy", "onnxruntime"} & set(sys.modules)
        assert search.search(app, human, "animal").notice is None
        assert "huggingface_hub.file_download" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", script], check=True)
