"""Converts a sentence-transformers model to ONNX. It runs in a child, which gives PyTorch's memory back."""

import hashlib
import json
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from notes_app.search.embedding.encoder import (
    GRAPH,
    MANIFEST,
    TOKENIZER,
    Manifest,
    OnnxEncoder,
    Vectors,
    overlapping,
    unit,
)
from notes_app.search.embedding.token_matching import NearWords, describe_table

# Attention costs the square of the length, and passages are short.
MAX_TOKENS = 512
LEAST_PARITY = 0.98
_PROBES = [
    "Tea",
    "The plumber comes on Tuesday to look at the radiator in the hall.",
    "Use `git rebase --onto` to move a branch; see https://example.org/docs for 3 examples.",
    "Wie lange muss der Teig im Kühlschrank ruhen?",
    "Поезд отправляется с третьей платформы в восемь утра.",
    "来週の会議は木曜日に変更になりました。",
    "Glaciers carve valleys as they advance, and leave ridges of gravel where they stop. " * 6,
]
_UNRELATED_QUESTIONS = [
    "who won the cup final",
    "how are income taxes calculated",
    "names for a kitten",
    "violin lessons",
]


def load_original(name: str) -> Any:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import torch
    from sentence_transformers import SentenceTransformer

    def load(**options: Any) -> Any:
        # Eager attention is the form that the exporter can trace and the optimiser can fuse.
        settings = {"attn_implementation": "eager", "dtype": torch.float32}
        return SentenceTransformer(name, device="cpu", model_kwargs=settings, **options).eval()

    return load(local_files_only=True) if Path(name).is_dir() else load()


class OriginalEncoder:
    """For a model that will not convert, and as the yardstick for one that does."""

    near_words: NearWords | None = None

    def __init__(self, model: Any, manifest: Manifest) -> None:
        self._model, self.manifest = model, manifest
        self._lock = threading.Lock()

    def query(self, text: str) -> Vectors:
        return self._encode(self.manifest.query_prompt, text)

    def document(self, text: str) -> Vectors:
        return self._encode(self.manifest.document_prompt, text)

    def knows(self, word: str) -> bool:
        return False

    def _encode(self, prompt: str, text: str) -> Vectors:
        with self._lock:
            tokenizer, parts = self._model.tokenizer, [text]
            if callable(tokenizer):
                ids = tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
                room = self.manifest.max_tokens - len(tokenizer(prompt)["input_ids"])
                if len(ids) > room:
                    parts = [tokenizer.decode(window) for window in overlapping(ids, room - 4)]
            return unit(unit(self._model.encode(parts, prompt=prompt, show_progress_bar=False)).sum(axis=0))


def convert(name: str, folder: Path, say: Callable[[str], None]) -> None:
    model = load_original(name)
    say("Converting")
    prompts = {key: value for key, value in model.prompts.items() if value}
    default = prompts.get(model.default_prompt_name, "")
    document_prompt = next((prompts[key] for key in ("document", "passage", "corpus") if key in prompts), default)
    limit = int(min(model.max_seq_length or MAX_TOKENS, MAX_TOKENS))
    manifest = Manifest(name, "", "original", limit, prompts.get("query", default), document_prompt, 0)
    original = OriginalEncoder(model, manifest)
    documents = np.stack([original.document(text) for text in _PROBES])
    questions = np.stack([original.query(text) for text in _UNRELATED_QUESTIONS])
    manifest = replace(manifest, unrelated=round(float((questions @ documents[1:].T).mean()), 3))
    # A model may use anything; whatever fails to export leaves it running on sentence-transformers.
    with suppress(Exception):
        for form in _forms(model, folder):
            say("Checking")
            converted = OnnxEncoder(folder, manifest)
            cosines = [converted.document(text) @ vector for text, vector in zip(_PROBES, documents, strict=True)]
            cosines += [converted.query(text) @ v for text, v in zip(_UNRELATED_QUESTIONS, questions, strict=True)]
            del converted
            if np.mean(cosines) >= LEAST_PARITY and min(cosines) >= LEAST_PARITY - 0.02:
                manifest = replace(manifest, form=form, parity=round(float(np.mean(cosines)), 4))
                break
    for file in folder.iterdir():
        if manifest.form == "original" or file.name not in (GRAPH, TOKENIZER):
            file.unlink()
    if manifest.form != "original":
        _describe_token_table(model, folder / GRAPH)
    digest = hashlib.sha256(repr((manifest.form, limit, manifest.query_prompt, document_prompt)).encode())
    for weights in model.state_dict().values():
        digest.update(weights.numpy().tobytes())
    manifest = replace(manifest, fingerprint=digest.hexdigest()[:16])
    (folder / MANIFEST).write_text(json.dumps(asdict(manifest), indent=2), "utf-8")


def _forms(model: Any, folder: Path) -> Iterator[str]:
    """Writes the graph in one form after another, fastest first."""
    import onnx
    from onnxruntime.quantization import QuantType, quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    exported = folder / "float.onnx"
    _export(model, exported)
    (folder / TOKENIZER).write_text(model.tokenizer.backend_tokenizer.to_str(), "utf-8")
    config = model[0].auto_model.config
    source = exported
    if config.model_type == "bert":
        source = folder / "fused.onnx"
        fused = optimize_model(str(exported), "bert", config.num_attention_heads, config.hidden_size, opt_level=0)
        fused.save_model_to_file(str(source))
    graph = onnx.load(str(source)).graph
    shapes = {weights.name: weights.dims for weights in graph.initializer}
    # The layers that narrow again see the outlying activations which int8 cannot hold.
    narrowing = [
        node.name
        for node in graph.node
        if node.op_type == "MatMul" and node.input[1] in shapes and shapes[node.input[1]][0] > shapes[node.input[1]][-1]
    ]
    for form, spared in (("int8", []), ("mixed", narrowing)):
        quantize_dynamic(
            source,
            folder / GRAPH,
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
            nodes_to_exclude=spared,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        yield form
    exported.replace(folder / GRAPH)
    yield "float"


def _describe_token_table(model: Any, graph: Path) -> None:
    import onnx

    shape = list(model[0].auto_model.get_input_embeddings().weight.shape)
    tables = [weights for weights in onnx.load(str(graph)).graph.initializer if list(weights.dims) == shape]
    if len(tables) == 1:
        describe_table(graph, onnx.numpy_helper.to_array(tables[0]))


def _export(model: Any, target: Path) -> None:
    import torch

    class WithPooling(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, ids: Any, mask: Any) -> Any:
            return self.model({"input_ids": ids, "attention_mask": mask})["sentence_embedding"]

    sample = model.tokenizer(_PROBES[:2], padding=True, return_tensors="pt")
    axes = {0: "batch", 1: "tokens"}
    torch.onnx.export(
        WithPooling().eval(),
        (sample["input_ids"], sample["attention_mask"]),
        str(target),
        input_names=["ids", "mask"],
        output_names=["vector"],
        dynamic_axes={"ids": axes, "mask": axes, "vector": {0: "batch"}},
        opset_version=17,
        dynamo=False,
    )


def serve(name: str, folder: str) -> None:
    """The child's side: progress and the outcome as JSON lines."""
    channel, sys.stdout = sys.stdout, sys.stderr
    loaded = threading.Event()

    def send(**message: str) -> None:
        try:
            channel.write(json.dumps(message) + "\n")
            channel.flush()
        except OSError:
            # The parent is gone.
            os._exit(1)

    def say(step: str) -> None:
        loaded.set()
        send(step=step)

    def report_download() -> None:
        from huggingface_hub.constants import HF_HUB_CACHE

        cache = Path(HF_HUB_CACHE) / f"models--{name.replace('/', '--')}" / "blobs"
        while not loaded.is_set():
            with suppress(OSError):
                size = sum(file.stat().st_size for file in cache.glob("*"))
                send(step=f"Fetching ({size // 1_000_000} MB so far)" if size else "Fetching")
            time.sleep(0.5)

    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub.constants  # noqa: F401  (before two threads could import it at once)

    threading.Thread(target=report_download, daemon=True).start()
    try:
        convert(name, Path(folder), say)
    except Exception as error:
        send(problem=(str(error).strip().splitlines() or [type(error).__name__])[0][:240])
