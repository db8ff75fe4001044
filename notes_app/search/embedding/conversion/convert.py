"""Prepares a model in the fastest form that still gives the original's vectors."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from notes_app.search.embedding.conversion.onnx_graph import describe_token_table, write_each_form
from notes_app.search.embedding.conversion.original import OriginalEncoder, load_original
from notes_app.search.embedding.conversion.probes import Probes
from notes_app.search.embedding.encoder import OnnxEncoder
from notes_app.search.embedding.manifest import GRAPH, ORIGINAL, TOKENIZER, Manifest

# Attention costs the square of the length, and passages are short.
MAX_TOKENS = 512
# The cosines to the original that a form must keep: on average, and for its worst text.
LEAST_MEAN_PARITY = 0.98
LEAST_PARITY = 0.96
# The names under which models give their prompt for documents.
_DOCUMENT_PROMPT_NAMES = ("document", "passage", "corpus")


def convert(name: str, folder: Path, say: Callable[[str], None]) -> None:
    model = load_original(name)
    say("Converting")
    manifest = _manifest_of_original(name, model)
    yardstick = Probes(OriginalEncoder(model, manifest))
    manifest = replace(manifest, unrelated=round(yardstick.unrelated_cosine(), 3))
    # A model may use anything; whatever fails to export leaves it running on sentence-transformers.
    with suppress(Exception):
        manifest = _first_faithful_form(model, folder, manifest, yardstick, say)
    if manifest.form == ORIGINAL:
        _delete_files(folder, keep=())
    else:
        _delete_files(folder, keep=(GRAPH, TOKENIZER))
        describe_token_table(model, folder / GRAPH)
    replace(manifest, fingerprint=_fingerprint(model, manifest)).write(folder)


def _manifest_of_original(name: str, model: Any) -> Manifest:
    """Its fingerprint and its cosine for unrelated texts are still to be found."""
    prompts = {key: prompt for key, prompt in model.prompts.items() if prompt}
    default_prompt = prompts.get(model.default_prompt_name, "")
    document_prompts = [prompts[key] for key in _DOCUMENT_PROMPT_NAMES if key in prompts]
    return Manifest(
        name=name,
        fingerprint="",
        form=ORIGINAL,
        max_tokens=int(min(model.max_seq_length or MAX_TOKENS, MAX_TOKENS)),
        query_prompt=prompts.get("query", default_prompt),
        document_prompt=document_prompts[0] if document_prompts else default_prompt,
        unrelated=0,
    )


def _first_faithful_form(
    model: Any, folder: Path, manifest: Manifest, yardstick: Probes, say: Callable[[str], None]
) -> Manifest:
    """Leaves that form's graph in the folder. If no form is faithful, the manifest comes back as it was."""
    for form in write_each_form(model, folder):
        say("Checking")
        cosines = Probes(OnnxEncoder(folder, manifest)).cosines_with(yardstick)
        mean = float(np.mean(cosines))
        if mean >= LEAST_MEAN_PARITY and np.min(cosines) >= LEAST_PARITY:
            return replace(manifest, form=form, parity=round(mean, 4))
    return manifest


def _delete_files(folder: Path, keep: tuple[str, ...]) -> None:
    for file in folder.iterdir():
        if file.name not in keep:
            file.unlink()


def _fingerprint(model: Any, manifest: Manifest) -> str:
    """From the original's weights, so that every machine that converts a model gives it the same one."""
    settings = (manifest.form, manifest.max_tokens, manifest.query_prompt, manifest.document_prompt)
    digest = hashlib.sha256(repr(settings).encode())
    for weights in model.state_dict().values():
        digest.update(weights.numpy().tobytes())
    return digest.hexdigest()[:16]
