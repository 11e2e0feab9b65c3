"""The peers: how each is installed, started, written to and searched."""

import json
import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from benchmarks.client import CallFailed, Client
from benchmarks.systems.base import Found, System, Written

MODEL = "Xenova/all-MiniLM-L6-v2"
MODEL_FILES = (
    "onnx/model.onnx",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "config.json",
    "vocab.txt",
)
OFFLINE = {
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ANONYMIZED_TELEMETRY": "False",
    "ORT_DISABLE_TELEMETRY": "1",
}


class Peer(System):
    """A peer in its own virtual environment, with a store's folder as its HOME."""

    requirements: tuple[str, ...]
    command: tuple[str, ...]
    model_folder: str
    settings: Mapping[str, str]

    def __init__(self, cache: Path) -> None:
        self.environment = cache / "environments" / self.name
        self.model = cache / "model"

    @property
    def installed(self) -> bool:
        return (self.environment / "bin" / self.command[0]).exists()

    def install(self, python: str) -> None:
        from huggingface_hub import hf_hub_download

        self.model.mkdir(parents=True, exist_ok=True)
        for name in MODEL_FILES:
            (self.model / Path(name).name).write_bytes(Path(hf_hub_download(MODEL, name)).read_bytes())
        subprocess.run(["uv", "venv", "--quiet", "--clear", "--python", python, self.environment], check=True)
        install = ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", str(self.environment)]
        subprocess.run([*install, *self.requirements, "tokenizers<1"], check=True)

    def start(self, home: Path) -> Client:
        # With the model in place, no peer tries to fetch its own.
        model = home / self.model_folder
        if not model.exists():
            model.parent.mkdir(parents=True, exist_ok=True)
            model.symlink_to(self.model)
        env = {"HOME": str(home), "PATH": os.defpath, **OFFLINE, **self.settings}
        env["FASTEMBED_CACHE_PATH"] = str(model.parent)
        return Client([self.environment / "bin" / self.command[0], *self.command[1:]], env, home)


class MemoryService(Peer):
    name = "mcp-memory-service"
    modes = ("hybrid", "semantic")
    requirements = ("mcp-memory-service[sqlite]==12.4.0",)
    command = ("memory", "server")
    model_folder = ".cache/mcp_memory/onnx_models/all-MiniLM-L6-v2/onnx"
    settings: Mapping[str, str] = {
        "MCP_MEMORY_STORAGE_BACKEND": "sqlite_vec",
        "MCP_MEMORY_USE_ONNX": "1",
        "MCP_MEMORY_ONNX_ALLOW_DOWNLOAD": "0",
        "MCP_MDNS_ENABLED": "false",
        "MCP_SEMANTIC_DEDUP_ENABLED": "false",
    }

    def write(self, client: Client, key: str, value: str) -> Written | None:
        try:
            reply = client.call("memory_store", content=value)
        except CallFailed as error:
            if "Duplicate content" in str(error):
                return None
            raise
        if stored := re.search(r"hash: ([0-9a-f]{64})", reply.text):
            return Written(stored[1], reply)
        raise CallFailed(reply.text)

    def search(self, client: Client, query: str, mode: str) -> Found:
        reply = client.call("memory_search", query=query, limit=10, mode=mode)
        return Found(re.findall(r"Hash: ([0-9a-f]{64})", reply.text), reply)


class MemPalace(Peer):
    name = "mempalace"
    requirements = ("mempalace==3.11.0",)
    command = ("mempalace-mcp",)
    model_folder = ".cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx"
    settings: Mapping[str, str] = {"MEMPALACE_HUB_FORWARD": "0"}

    def write(self, client: Client, key: str, value: str) -> Written | None:
        reply = client.call("mempalace_add_drawer", wing="memories", room="all", content=value)
        answer = json.loads(reply.text)
        if answer.get("reason") == "already_exists":
            return None
        if not answer.get("success"):
            raise CallFailed(reply.text)
        return Written(answer["drawer_id"], reply)

    def search(self, client: Client, query: str, mode: str) -> Found:
        reply = client.call("mempalace_search", query=query, limit=10)
        return Found([hit["drawer_id"].partition("_chunk_")[0] for hit in json.loads(reply.text)["results"]], reply)


class BasicMemory(Peer):
    name = "basic-memory"
    modes = ("no similarity floor",)
    requirements = ("basic-memory==0.24.1", "fastembed==0.10.1")
    command = ("basic-memory", "mcp")
    model_folder = ".cache/fastembed/fast-all-MiniLM-L6-v2"
    settings: Mapping[str, str] = {
        "BASIC_MEMORY_SEMANTIC_EMBEDDING_MODEL": "sentence-transformers/all-MiniLM-L6-v2",
        "BASIC_MEMORY_AUTO_UPDATE": "false",
        "BASIC_MEMORY_NO_PROMOS": "1",
        "BASIC_MEMORY_FORCE_LOCAL": "true",
        "FASTMCP_CHECK_FOR_UPDATES": "off",
    }

    def write(self, client: Client, key: str, value: str) -> Written:
        reply = client.call("write_note", title=key, directory="notes", content=value)
        if created := re.search(r"^permalink: (\S+)", reply.text, re.MULTILINE):
            return Written(created[1], reply)
        raise CallFailed(reply.text)

    def search(self, client: Client, query: str, mode: str) -> Found:
        # Its default floor suits its own model, and drops good hits of the one that stands in here.
        reply = client.call("search_notes", query=query, page_size=10, min_similarity=0)
        return Found(re.findall(r"^- permalink: (\S+)", reply.text, re.MULTILINE), reply)


def all_peers(cache: Path) -> list[Peer]:
    return [MemoryService(cache), MemPalace(cache), BasicMemory(cache)]
