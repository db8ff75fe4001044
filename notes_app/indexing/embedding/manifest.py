"""The files in a prepared model's folder, and the manifest that describes it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

# The manifest is written last, so a folder that has one is whole.
MANIFEST = "manifest.json"
GRAPH = "model.onnx"
WEIGHTS = "weights.bin"
TOKENIZER = "tokenizer.json"
TOKEN_TABLE = "token-table.json"
# The only input of a graph that the app builds. A graph that PyTorch exports takes "ids" and "mask".
TOKEN_VECTORS = "token vectors"
# Attention costs the square of the length, and passages are short.
MAX_TOKENS = 512
# The form of a model that would not convert.
ORIGINAL = "original"
# These separators join the names and the fingerprints of models that are used side by side.
NAME_JOINER = " + "
FINGERPRINT_JOINER = "+"


@dataclass(frozen=True)
class Manifest:
    name: str
    # A hash of all that determines the vectors. Vectors with different fingerprints are never compared.
    fingerprint: str
    # "int8", "mixed" and "float" run on ONNX Runtime; "original" runs on sentence-transformers.
    form: str
    max_tokens: int
    query_prompt: str
    document_prompt: str
    # The cosine between unrelated texts, which differs widely between models.
    unrelated: float
    # The mean cosine between the converted model's vectors and the original's.
    parity: float = 1

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        return cls(**json.loads((folder / MANIFEST).read_text("utf-8")))

    def write(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(json.dumps(asdict(self), indent=2), "utf-8")
