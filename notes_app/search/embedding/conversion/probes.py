"""The texts on which a converted model is compared with its original."""

import numpy as np

from notes_app.search.embedding.encoder import Encoder

# Of every length and several scripts. Changing them changes `unrelated`, and with it every relevance.
DOCUMENTS = [
    "Tea",
    "The plumber comes on Tuesday to look at the radiator in the hall.",
    "Use `git rebase --onto` to move a branch; see https://example.org/docs for 3 examples.",
    "Wie lange muss der Teig im Kühlschrank ruhen?",
    "Поезд отправляется с третьей платформы в восемь утра.",
    "来週の会議は木曜日に変更になりました。",
    "Glaciers carve valleys as they advance, and leave ridges of gravel where they stop. " * 6,
]
UNRELATED_QUESTIONS = [
    "who won the cup final",
    "how are income taxes calculated",
    "names for a kitten",
    "violin lessons",
]


class Probes:
    """One encoder's vectors for those texts."""

    def __init__(self, encoder: Encoder) -> None:
        self.documents = np.stack([encoder.document(text) for text in DOCUMENTS])
        self.questions = np.stack([encoder.query(text) for text in UNRELATED_QUESTIONS])

    def unrelated_cosine(self) -> float:
        # The first document is a single word, which is not like a passage.
        return float((self.questions @ self.documents[1:].T).mean())

    def cosines_with(self, other: "Probes") -> list[np.float32]:
        """For each text, how close the two encoders' vectors are."""
        ours = [*self.documents, *self.questions]
        theirs = [*other.documents, *other.questions]
        return [our @ their for our, their in zip(ours, theirs, strict=True)]
