import itertools
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from alveary.services import reading

PROCESSES = 16


@pytest.fixture
def door():
    return "stdio"


def stored(world):
    return {
        memory.key: memory.opening for memory in reading.page(world.app, world.human, reading.Selection(), limit=10**6)
    }


def every_version(world, key):
    memory, earlier = reading.history(world.app, world.human, key, limit=10**6, chars=100)
    return [memory.opening, *(version.content.value for version in earlier)]


@pytest.mark.parametrize("killed", [False, True], ids=["calm", "killed"])
def test_sixteen_processes_lose_nothing_on_a_store_that_does_not_exist_yet(world, killed):
    assert not world.home.exists()
    agents = [world.agent(f"agent{number}") for number in range(PROCESSES)]
    for agent in agents:
        agent.handshake()
    own, shared, claims = {}, [], []

    def write(number):
        agent = agents[number]
        with suppress(*[ConnectionError, ValueError] if killed else []):
            claims.append((agent.remember_if_absent(key="lock", value=str(number)).sentence, str(number)))
            for step in itertools.count() if killed else range(13):
                value = f"value {number} {step}"
                agent.remember(key=f"{number}/{step}", value=value)
                own[f"{number}/{step}"] = value
                agent.remember(key="shared", value=value)
                shared.append(value)

    with ThreadPoolExecutor(PROCESSES) as pool:
        writers = [pool.submit(write, number) for number in range(PROCESSES)]
        if killed:
            chance = random.Random(9)
            while len(shared) < PROCESSES and not any(writer.done() for writer in writers):
                time.sleep(0.05)
            for agent in chance.sample(agents, PROCESSES):
                time.sleep(chance.uniform(0, 0.15))
                agent.process.kill()
        for writer in writers:
            writer.result()

    found, versions = stored(world), every_version(world, "shared")
    assert own.items() <= found.items()
    assert set(shared) <= set(versions)
    assert len(versions) == len(set(versions))
    winners = [value for sentence, value in claims if sentence.startswith("Stored")]
    assert winners == [found["lock"]] or (killed and not winners)
    assert killed or len(own) == len(versions) == 13 * PROCESSES


def test_what_one_process_changes_the_next_search_of_another_shows(world):
    ada, bob = world.agent("ada"), world.agent("bob")

    def found(query):
        return [item["key"] for item in ada.search_memories(query=query)["items"]]

    assert found("Which pet do I own?") == []
    bob.remember(key="k", value="My dog is a beagle called Biscuit.")
    assert found("Which pet do I own?") == ["k"]
    bob.remember(key="k", value="Invoices are sent on the first of the month.")
    assert (found("Which pet do I own?"), found("When does billing happen?")) == ([], ["k"])
    bob.forget(key="k")
    assert found("When does billing happen?") == []


def test_agents_work_during_a_large_import(world):
    lines = (f'{{"key": "i{number}", "value": "Imported fact {number} about shipping."}}\n' for number in range(3_000))
    (source := world.scratch / "many.jsonl").write_text("".join(lines))
    agents = [world.agent("ada"), world.agent("bob")]
    with ThreadPoolExecutor(1) as pool:
        importing = pool.submit(world.cli, "import", source)
        for step in itertools.takewhile(lambda step: step < 2 or not importing.done(), itertools.count()):
            agents[step % 2].remember(key=f"a{step}", value=f"Written at step {step} about gardening.")
            assert agents[1 - step % 2].search_memories(query="gardening")["count"]
            time.sleep(0.05)
        importing.result()
    assert len(stored(world)) == 3_000 + step + 1
