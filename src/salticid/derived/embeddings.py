"""Sentence embeddings, from an ONNX model in a folder or on the Hugging Face hub."""

import json
import os
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from salticid import extras
from salticid.derived.caches import digest
from salticid.errors import Error, UsageError
from salticid.processes import cpu_count
from salticid.spelling import Opt

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

Vector: TypeAlias = "NDArray[numpy.float32]"

DEFAULT, DEFAULT_LANGUAGE = "Xenova/all-MiniLM-L6-v2", "en"
_REVISIONS = {DEFAULT: "751bff37182d3f1213fa05d7196b954e230abad9"}  # Its owner can change what the name stands for.
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")  # The best first.
_TOKENIZER, _POOLING = "tokenizer.json", "1_Pooling/config.json"
_MOST_TOKENS = 128
_BATCH_TOKENS = 1024
_THREADS = 2


def locate(model: str, say: Callable[[str], None] = lambda _: None) -> Path:
    """The model's folder. One that is named is downloaded, unless the hub's cache has it."""
    extras.require("embeddings", str(Opt("model")))
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    name = DEFAULT if model == "default" else model
    folder = Path(name) if os.path.isabs(name) else _cached(name) or _download(name, say)
    if not ((folder / _TOKENIZER).is_file() and _weights(folder)):
        raise UsageError(
            f"{Opt('model')} {model}: expected a folder with {_TOKENIZER}, and model.onnx or onnx/model.onnx."
        )
    return folder


def _cached(name: str) -> Path | None:
    """The hub's function for downloads makes a request even when it is told to use only its cache."""
    from huggingface_hub import try_to_load_from_cache

    try:
        tokenizer = try_to_load_from_cache(name, _TOKENIZER, revision=_REVISIONS.get(name))
    except ValueError:  # It is no model's name, as `_download` will say.
        return None
    return Path(tokenizer).parent if isinstance(tokenizer, str) and _weights(Path(tokenizer).parent) else None


def _download(name: str, say: Callable[[str], None]) -> Path:
    from huggingface_hub import hf_hub_download

    problems: list[Exception] = []

    def get(file: str) -> Path | None:
        try:
            return Path(hf_hub_download(name, file, revision=_REVISIONS.get(name)))
        except Exception as error:  # The hub's client raises its own errors, and those of its HTTP library.
            problems.append(error)
            return None

    say(f"Downloading the model {name}")
    if (tokenizer := get(_TOKENIZER)) and any(map(get, _WEIGHTS)):
        get(_POOLING)
        return tokenizer.parent
    cause = "it has no ONNX weights" if tokenizer else str(problems[-1]).strip().partition("\n")[0].rstrip(".")
    raise Error(f"The model {name} is no folder, and could not be downloaded: {cause}. Try {Opt('model', 'default')}.")


def _weights(folder: Path) -> Path | None:
    return next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)


@lru_cache(maxsize=2)
def encoder(folder: Path, most_tokens: int = _MOST_TOKENS) -> "Encoder":
    return Encoder(folder, most_tokens)


class Encoder:
    """Most of its time is spent outside Python, so it can work on another thread."""

    def __init__(self, folder: Path, most_tokens: int = _MOST_TOKENS) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # It is read when the library starts.
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()  # In case the program has started it already.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = min(_THREADS, cpu_count()), 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        weights = _weights(folder)
        assert weights, "`locate` has checked the folder."
        self.identity = weights.stat().st_size, (folder / _TOKENIZER).stat().st_size
        with weights.open("rb") as file:  # A model that was trained further has the same size.
            file.seek(self.identity[0] // 2)
            self.fingerprint = digest(self.identity, file.read(1 << 20))
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
            self._tokenizer.enable_truncation(most_tokens)
            self._tokenizer.no_padding()
            self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
            pooling = json.loads((folder / _POOLING).read_bytes()) if (folder / _POOLING).is_file() else {}
            self._pools_first = bool(pooling.get("pooling_mode_cls_token"))
            self.encode(["test"])
        except Exception as error:  # Neither library has a class for its errors.
            raise UsageError(f"{folder} holds no sentence-embedding model that can be used: {error}") from None

    def encode(self, texts: Sequence[str]) -> list["Vector"]:
        """A vector of length 1 for each. Texts of like length go together, so that little is spent on padding."""
        tokens = [self._tokenizer.encode(text.encode(errors="replace").decode()).ids or [0] for text in texts]
        waiting = sorted(range(len(texts)), key=lambda number: -len(tokens[number]))
        vectors: dict[int, Vector] = {}
        while waiting:
            width = len(tokens[waiting[0]])
            batch = [number for number in waiting[: _BATCH_TOKENS // width] if 2 * len(tokens[number]) > width]
            vectors.update(zip(batch, self._run([tokens[number] for number in batch]), strict=True))
            del waiting[: len(batch)]
        return [vectors[number] for number in range(len(texts))]

    def _run(self, rows: list[list[int]]) -> "Vector":
        import numpy as np

        ids, mask = np.zeros((2, len(rows), len(rows[0])), dtype=np.int64)
        for number, row in enumerate(rows):
            ids[number, : len(row)], mask[number, : len(row)] = row, 1
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        outputs = [output.name for output in self._session.get_outputs()]
        wanted = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        (found,) = self._session.run([wanted], {entry.name: given[entry.name] for entry in self._session.get_inputs()})
        if found.ndim == 3:
            found = found[:, 0] if self._pools_first else (found * mask[:, :, None]).sum(axis=1)
        return np.asarray(found / np.maximum(np.linalg.norm(found, axis=1, keepdims=True), 1e-9), dtype=np.float32)
