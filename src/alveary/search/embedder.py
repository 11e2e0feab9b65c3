"""Text as vectors, from a sentence model in ONNX form."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

# isort: split
# After NumPy: it enters NumPy halfway, which breaks both for good if another thread is just importing that.
import numkong

from alveary.store.retrieval import Array

MAX_TOKENS = 256
_ENGLISH_VOCABULARY = 60_000
"""Multilingual models have 100,000 tokens and more."""
_FOREIGN = re.compile("[\u0370-\u1dff\u1f00-\u1fff\u2e80-\ud7ff\uf900-\ufdff\ufe70-\uffef]+")
_UNRELATED = """\
The invoice was paid on Friday by bank transfer.|How do whales sleep?|best soil for tomatoes
Restart the server after changing its settings.|She plays the violin in a small orchestra.|cheap ski boots
The treaty ended a long war.|Use tabs in the makefile.|symptoms of measles
My brother collects stamps.|Why is ice slippery?|Fold the egg whites in gently.
bus to the airport|The goalkeeper saved a penalty.|Errors are logged as JSON.
irregular verbs"""
_DEFAULT_CHANCE = 0.15
"""The cosine that one in twenty pairs of these texts exceeds, under the default model."""


class Reading(NamedTuple):
    """What the model made of a text: a row of `states` for each of its tokens."""

    ids: list[int]
    states: Array


class Embedder:
    def __init__(self, weights: Path, tokenizer: Path, *, calibrate: bool) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # One text on one thread is as fast for each token as a batch on several, and leaves no thread spinning.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self._output = [self._session.get_outputs()[0].name]
        editable = Tokenizer.from_file(str(tokenizer))
        editable.padding = None
        editable.truncation = Truncation(MAX_TOKENS)
        self.tokenizer = editable.compile()
        self.english_only = self.tokenizer.get_vocab_size() < _ENGLISH_VOCABULARY
        self.width = int(self._run("width").states.shape[1])
        self.noise = self._measure_noise() if calibrate else 0.0
        """The cosine that stands for 0, so that thresholds chosen for the default model hold for this one."""

    def read(self, text: str) -> Reading | None:
        """None if the model cannot read most of the text: to an English model, all Chinese looks alike."""
        if self.english_only and not text.isascii():
            legible = _FOREIGN.sub(" ", text)
            if 3 * sum(map(str.isalpha, legible)) < sum(map(str.isalpha, text)):
                return None
            text = legible
        return self._run(text) if any(map(str.isalnum, text)) else None

    def embed(self, text: str) -> bytes:
        """Never in a batch: a quantized model's output would depend on the other texts in it."""
        reading = self.read(text)
        return quantized(reading.states.sum(axis=0)).tobytes() if reading else bytes(self.width)

    def embed_all(self, texts: Sequence[str]) -> list[bytes]:
        """On every core."""
        if len(texts) < 16:
            return [self.embed(text) for text in texts]
        with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
            return list(pool.map(self.embed, texts))

    def knows(self, word: str) -> bool:
        """Whether the word is common enough to have a token of its own."""
        return len(self._pieces(word)) == 1

    def span(self, reading: Reading, word: str) -> slice | None:
        """Where the word first stands among the tokens of a reading."""
        pieces, ids = self._pieces(word), reading.ids
        starts = (at for at, token in enumerate(ids) if pieces and token == pieces[0])
        return next((slice(at, at + len(pieces)) for at in starts if ids[at : at + len(pieces)] == pieces), None)

    def _pieces(self, word: str) -> list[int]:
        return self.tokenizer.encode(word, add_special_tokens=False).ids

    def _run(self, text: str) -> Reading:
        ids = self.tokenizer.encode(text).ids
        row = np.array([ids], np.int64)
        feed = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        (states,) = self._session.run(self._output, {name: feed[name] for name in self._inputs})
        return Reading(ids, states.reshape(-1, states.shape[-1]))

    def _measure_noise(self) -> float:
        vectors = quantized(np.array([self._run(text).states.sum(axis=0) for text in re.split("[|\n]", _UNRELATED)]))
        chance = float(np.percentile(cosines(vectors, vectors)[np.triu_indices(len(vectors), 1)], 95))
        return min(max((chance - _DEFAULT_CHANCE) / (1 - _DEFAULT_CHANCE), 0.0), 0.99)


def quantized(vectors: Array) -> Array:
    """Unit length on one fixed scale, so that a dot product of bytes is a cosine."""
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True)) + 1e-9
    scaled: Array = np.rint(vectors * (_scale(vectors) / lengths))
    return np.minimum(np.maximum(scaled, -127), 127).astype(np.int8)


def cosines(these: Array, those: Array) -> Array:
    """Between the rows of two matrices from `quantized`."""
    return _unscaled(numkong.cdist(these, those, "dot", out_dtype="float32"), these)


def paired_cosines(these: Array, those: Array) -> Array:
    """Between each row and the same row of the other matrix."""
    return _unscaled(numkong.dot(these, those), these)


def _unscaled(products: object, vectors: Array) -> Array:
    return np.asarray(np.asarray(products, np.float32) / _scale(vectors) ** 2)


def _scale(vectors: Array) -> float:
    """A typical component becomes 14, which leaves room for one nine times as large."""
    return float(14 * vectors.shape[-1] ** 0.5)
