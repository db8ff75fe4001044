"""A model as sentence-transformers runs it."""

import os
import threading
from pathlib import Path
from typing import Any

from notes_app.core.onnx_runtime import switch_telemetry_off
from notes_app.indexing.embedding.encoder import NearWords, Vectors, overlapping, unit
from notes_app.indexing.embedding.manifest import Manifest

# A window that is turned back into text may come to a few more tokens when it is tokenised again.
SPARE_TOKENS = 4


def load_original(name: str) -> Any:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    switch_telemetry_off()
    import torch
    from sentence_transformers import SentenceTransformer

    # Eager attention is the form that the exporter can trace.
    settings = {"attn_implementation": "eager", "dtype": torch.float32}
    model = SentenceTransformer(name, device="cpu", model_kwargs=settings, local_files_only=Path(name).is_dir())
    return model.eval()


class OriginalEncoder:
    """Runs a model that will not convert, and gives the reference vectors against which a conversion is checked.

    It owns the model, whose tokenizer cannot serve two threads at once, and guards it with `_lock`.
    """

    near_words: NearWords | None = None

    def __init__(self, model: Any, manifest: Manifest) -> None:
        self.manifest = manifest
        self._model = model
        self._lock = threading.Lock()

    def query(self, text: str) -> Vectors:
        return self._encode(self.manifest.query_prompt, text)

    def document(self, text: str) -> Vectors:
        return self._encode(self.manifest.document_prompt, text)

    def knows(self, word: str) -> bool:
        return False

    def _encode(self, prompt: str, text: str) -> Vectors:
        with self._lock:
            vectors = self._model.encode(self._windows(prompt, text), prompt=prompt, show_progress_bar=False)
        return unit(unit(vectors).sum(axis=0))

    def _windows(self, prompt: str, text: str) -> list[str]:
        tokenizer = self._model.tokenizer
        if not callable(tokenizer):
            return [text]
        ids = tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
        room = self.manifest.max_tokens - len(tokenizer(prompt)["input_ids"])
        if len(ids) <= room:
            return [text]
        return [tokenizer.decode(window) for window in overlapping(ids, room - SPARE_TOKENS)]
