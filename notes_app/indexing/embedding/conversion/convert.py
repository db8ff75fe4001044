"""Converts a model to the fastest form that still gives the original's vectors, and writes its tokenizer."""

import hashlib
import json
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from notes_app.indexing.embedding.conversion.graphs import Probes, write_built_forms, write_exported_forms
from notes_app.indexing.embedding.conversion.original import OriginalEncoder, load_original
from notes_app.indexing.embedding.encoder import OnnxEncoder
from notes_app.indexing.embedding.manifest import MAX_TOKENS, ORIGINAL, TOKENIZER, Manifest

Merge = tuple[str, str]

# The cosines to the original that a form must keep: on average, and for its worst text.
LEAST_MEAN_PARITY = 0.98
LEAST_PARITY = 0.96
# The names under which models give their prompt for documents.
_DOCUMENT_PROMPT_NAMES = ("document", "passage", "corpus")


def convert(name: str, folder: Path, say: Callable[[str], None]) -> None:
    model = load_original(name)
    say("Converting")
    manifest = _manifest_of_original(name, model)
    reference = Probes(OriginalEncoder(model, manifest))
    manifest = replace(manifest, unrelated=round(reference.unrelated_cosine(), 3))
    manifest = _first_faithful_form(model, folder, manifest, reference, say)
    replace(manifest, fingerprint=_fingerprint(model, manifest)).write(folder)


def _manifest_of_original(name: str, model: Any) -> Manifest:
    """The caller fills in `fingerprint` and `unrelated`."""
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
    model: Any, folder: Path, manifest: Manifest, reference: Probes, say: Callable[[str], None]
) -> Manifest:
    """Leaves in the folder the first form that matches the reference. If none does, the manifest is unchanged."""
    for write_forms in (write_built_forms, write_exported_forms):
        # A model may use anything; whatever fails both ways leaves it running on sentence-transformers.
        with suppress(Exception), closing(write_forms(model, folder)) as forms:
            for form in forms:
                if not (folder / TOKENIZER).exists():
                    _write_tokenizer(model.tokenizer.backend_tokenizer, folder)
                say("Checking")
                cosines = Probes(OnnxEncoder(folder, manifest)).cosines_with(reference)
                mean = float(np.mean(cosines))
                if mean >= LEAST_MEAN_PARITY and np.min(cosines) >= LEAST_PARITY:
                    return replace(manifest, form=form, parity=round(mean, 4))
        for file in folder.iterdir():
            file.unlink()
    return manifest


def _fingerprint(model: Any, manifest: Manifest) -> str:
    """Hashes the original's weights, so that every machine that converts a model gives it the same one.

    How a form is made does not count. Its vectors are the original's but for noise, so old and new ones can be mixed.
    """
    settings = (manifest.form, manifest.max_tokens, manifest.query_prompt, manifest.document_prompt)
    digest = hashlib.sha256(repr(settings).encode())
    for weights in model.state_dict().values():
        digest.update(weights.numpy().tobytes())
    return digest.hexdigest()[:16]


def _write_tokenizer(tokenizer: Any, folder: Path) -> None:
    """Leaves out the BPE merges that cost memory and never change a token."""
    described = json.loads(tokenizer.to_str())
    if _merges_plain_bytes(described):
        model = described["model"]
        merges = [(left, right) for left, right in model["merges"]]
        # Merges load in a fraction of the memory as strings. Byte-level tokens hold no spaces, so none is ambiguous.
        model["merges"] = [" ".join(merge) for merge in merges_that_can_happen(merges)]
    (folder / TOKENIZER).write_text(json.dumps(described, ensure_ascii=False, separators=(",", ":")), "utf-8")


def _merges_plain_bytes(described: dict[str, Any]) -> bool:
    model = described["model"]
    spells_bytes = (described["decoder"] or {}).get("type") == "ByteLevel"
    marks_pieces = model.get("continuing_subword_prefix") or model.get("end_of_word_suffix")
    return model["type"] == "BPE" and spells_bytes and not marks_pieces and not model["dropout"]


def merges_that_can_happen(merges: list[Merge]) -> list[Merge]:
    """Some tokenizers list every way to join two tokens into a third, but only one of them ever happens.

    Wherever a token forms, no merge has crossed its ends. So it forms just as it would if it stood alone.
    """
    rank_of = {merge: rank for rank, merge in enumerate(merges)}
    tokens = {left + right for left, right in merges}
    happening = {_last_merge(token, rank_of) for token in tokens}
    return [merge for merge in merges if merge in happening]


def _last_merge(token: str, rank_of: dict[Merge, int]) -> Merge | None:
    """Returns the merge that completes the token, or None if merging its letters never gives it."""
    pieces = list(token)
    while len(pieces) > 2:
        possible = [(rank_of[pair], at) for at, pair in enumerate(pairwise(pieces)) if pair in rank_of]
        if not possible:
            return None
        _, at = min(possible)
        pieces[at : at + 2] = [pieces[at] + pieces[at + 1]]
    return pieces[0], pieces[1]
