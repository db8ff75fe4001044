"""Embeds the waiting passages, newest first, and chooses the model by the languages in a sample of them.

Identifying languages is costly. So each passage's language is remembered, and new passages are identified only when
they could change the choice.
"""

import json
import os
import sqlite3
import time
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum
from typing import TYPE_CHECKING

from notes_app.core.log import report
from notes_app.core.progress import Progress
from notes_app.core.words import plain_prose
from notes_app.indexing.database import IndexDatabase
from notes_app.indexing.embedding.models import ENGLISH, MULTILINGUAL, Models
from notes_app.indexing.space import NOTES, without_preamble
from notes_app.storage.database import IN_LIST, as_list
from notes_app.storage.settings_file import SettingsFile

if TYPE_CHECKING:
    from notes_app.indexing.embedding.encoder import Encoder

# Latin letters, with all their accents, end here.
LAST_LATIN_CHARACTER = "\u036f"
# Technical text in other scripts is full of English terms, so this share of the letters is enough.
OTHER_SCRIPT_SHARE = 0.15
# The identifier names a language even for code or two words, but seldom with more confidence than this.
LEAST_CONFIDENCE = 0.5
# The identifier's code for numbers, markup and the like.
_NOT_A_LANGUAGE = "zxx"

# A sample of this size gives each language's share to within a few percent.
SAMPLE_PASSAGES = 400
# The model changes at these shares of non-English passages. The gap keeps a mixed folder from flipping back and forth.
FOREIGN_TO_SWITCH = 0.35
FOREIGN_TO_SWITCH_BACK = 0.1
# This many bytes of a passage's digest tell it from the others in the sample.
_KEY_BYTES = 4
_LANGUAGES_KEY = "languages in the sample"

# Each thread needs working memory of its own.
MAX_THREADS = 8
# A batch is committed as a whole. Small ones let the window's work give way to a question soon.
PASSAGES_PER_THREAD = 24
PASSAGES_PER_GENTLE_THREAD = 8

# The vector and the tokens to store for each digest.
_Embeddings = dict[bytes, tuple[bytes, bytes]]


class Embedder:
    """An embedder keeps no state outside the index, so several threads and processes may run it at once."""

    def __init__(self, index: IndexDatabase, models: Models, settings: SettingsFile) -> None:
        self._index = index
        self._models = models
        self._settings = settings

    def wanted_model(self) -> str:
        """This call is cheap: an automatic choice that needs the language identifier is left to the next `run`."""
        return self._choose_model(may_identify=False)

    def _choose_model(self, *, may_identify: bool) -> str:
        chosen = self._settings.current.embedding_model.strip()
        if chosen in ("", "auto"):
            return automatic_model(self._index, may_identify=may_identify)
        return chosen

    def encoder(self) -> "Encoder | None":
        """The model that made the vectors in use, which is the only one a query may be encoded with."""
        name = self._index.meta("model name")
        return self._models.load(name, self._index.model) if name else None

    def waiting(self) -> int:
        return int(self._index.value("SELECT count(*) FROM waiting"))

    def run(
        self, *, prepare: bool = True, most: int | None = None, gently: bool = False
    ) -> Generator[Progress, None, int]:
        """Returns how many passages were embedded. Each batch is committed, so it may be abandoned at any event.

        `prepare` allows a download. `gently` leaves a core free.
        """
        if not self._index.value("SELECT 1 FROM passages"):
            return 0
        # Another model means embedding everything again, which a run of a few passages cannot do.
        may_change_model = most is None or not self._index.model
        name = self._choose_model(may_identify=may_change_model)
        if prepare:
            yield from self._models.prepare(name)
        if may_change_model and (fingerprint := self._models.fingerprint(name)):
            self._index.use_model(name, fingerprint)
        encoder = self.encoder() if self.waiting() else None
        if encoder is None:
            return 0
        return (yield from self._embed_waiting(encoder, gently, most))

    def _embed_waiting(self, encoder: "Encoder", gently: bool, most: int | None) -> Generator[Progress, None, int]:
        threads = min(max(_usable_cores() - 1, 1) if gently else _usable_cores(), MAX_THREADS)
        batch_size = threads * (PASSAGES_PER_GENTLE_THREAD if gently else PASSAGES_PER_THREAD)
        model = encoder.manifest.fingerprint
        embedded = 0
        started = time.monotonic()
        with ThreadPoolExecutor(threads, "embed") as pool:
            while most is None or embedded < most:
                size = batch_size if most is None else min(batch_size, most - embedded)
                batch = self._most_urgent(model, size)
                # Another thread or process may have changed the model.
                if not batch or self._index.model != model:
                    break
                new = [passage for passage in batch if not passage["has_vector"]]
                self._store(model, [passage["id"] for passage in batch], _embed_all(encoder, pool, new))
                embedded += len(new)
                left = self.waiting()
                seconds_each = (time.monotonic() - started) / max(embedded, 1)
                yield Progress("embedding", embedded, embedded + left, seconds_left=left * seconds_each)
        # Less than a batch says nothing about the speed.
        if embedded >= batch_size:
            self._index.set_meta("passages a second", embedded / (time.monotonic() - started))
        return embedded

    def _most_urgent(self, model: str, size: int) -> list[sqlite3.Row]:
        return self._index.rows(
            """SELECT id, digest, label, text, preamble,
                EXISTS (SELECT 1 FROM vectors v WHERE v.digest = p.digest AND model = ?) AS has_vector
            FROM waiting JOIN passages p ON id = passage ORDER BY urgency DESC, passage LIMIT ?""",
            model,
            size,
        )

    def _store(self, model: str, passages: list[int], embeddings: _Embeddings) -> None:
        index = self._index
        with index.write():
            # A passage that was forgotten meanwhile must not leave its vector behind.
            still_there = set(index.column(f"SELECT digest FROM passages WHERE id {IN_LIST}", as_list(passages)))
            for digest, (vector, tokens) in embeddings.items():
                if digest in still_there:
                    index.insert("vectors", "IGNORE", digest=digest, model=model, vector=vector, tokens=tokens)
            index.attach_vectors(passages)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _embed_all(encoder: "Encoder", pool: ThreadPoolExecutor, passages: list[sqlite3.Row]) -> _Embeddings:
    """Passages with the same text share a digest, and are embedded once."""
    from notes_app.indexing.embedding.encoder import to_blob

    def embed(text: str) -> tuple[bytes, bytes]:
        return to_blob(encoder.document(text)), encoder.near_words.tokens(text) if encoder.near_words else b""

    texts: dict[bytes, str] = {}
    for passage in passages:
        body = without_preamble(passage["text"], passage["preamble"])
        texts.setdefault(passage["digest"], passage["label"] + plain_prose(body))
    # The longest texts go first, so that the threads finish together.
    digests = sorted(texts, key=lambda digest: -len(texts[digest]))
    embeddings = pool.map(embed, [texts[digest] for digest in digests])
    return dict(zip(digests, embeddings, strict=True))


class Language(StrEnum):
    """The values are stored in the index."""

    ENGLISH = "english"
    OTHER = "other"
    # Code, a list of names or a few words. Such passages have no say in the choice of model.
    UNCLEAR = "unclear"


def automatic_model(index: IndexDatabase, *, may_identify: bool) -> str:
    """Chooses the English or the multilingual model, and remembers the choice for the notes folder.

    Without `may_identify` the call is cheap, and in doubt the earlier choice stands.
    """
    choice_key = f"language of {index.meta('folder') or ''}"
    earlier, _, chosen_in_state = str(index.meta(choice_key) or "").partition(" ")
    state = index.value("SELECT max(id) || ':' || count(*) FROM documents")
    if earlier and chosen_in_state == state:
        return earlier

    sample = _Sample(index)
    if sample.could_go_either_way(earlier):
        if not may_identify:
            return earlier or ENGLISH
        try:
            sample.identify_the_rest()
        except OSError as error:
            # The identifier unpacks itself into the temporary folder, which may be full. The next run tries again.
            report(error)
            return earlier or ENGLISH

    chosen = model_for(sample.languages.values(), earlier)
    index.set_meta(choice_key, f"{chosen} {state}")
    return chosen


def model_for(languages: Iterable[Language], earlier: str) -> str:
    """`earlier` is the model that the folder had, or empty."""
    clear = [language for language in languages if language != Language.UNCLEAR]
    if not clear:
        return earlier or ENGLISH
    foreign = clear.count(Language.OTHER) / len(clear)
    bar = FOREIGN_TO_SWITCH_BACK if earlier == MULTILINGUAL else FOREIGN_TO_SWITCH
    return MULTILINGUAL if foreign > bar else ENGLISH


class _Sample:
    """A sample of the notes' passages, or with no notes, of the conversations and memories."""

    def __init__(self, index: IndexDatabase) -> None:
        self._index = index
        # The languages that are known so far, by passage id.
        self.languages: dict[int, Language] = {}
        self._unidentified: dict[int, str] = {}
        self._keys: dict[int, str] = {}
        remembered = json.loads(index.meta(_LANGUAGES_KEY) or "{}")
        has_notes = bool(index.value("SELECT 1 FROM documents WHERE space = ?", NOTES))
        # Digests are as good as random, and the same in every index of the same text.
        rows = index.rows(
            "SELECT id, digest, text FROM passages WHERE +space = ? OR NOT ? ORDER BY digest LIMIT ?",
            NOTES,
            has_notes,
            SAMPLE_PASSAGES,
        )
        for passage, digest, text in rows:
            key = digest[:_KEY_BYTES].hex()
            self._keys[passage] = key
            if key in remembered:
                self.languages[passage] = Language(remembered[key])
            elif is_in_another_script(text):
                self.languages[passage] = Language.OTHER
            else:
                self._unidentified[passage] = text

    def could_go_either_way(self, earlier: str) -> bool:
        known = list(self.languages.values())
        if_english = known + [Language.ENGLISH for _ in self._unidentified]
        if_other = known + [Language.OTHER for _ in self._unidentified]
        return model_for(if_english, earlier) != model_for(if_other, earlier)

    def identify_the_rest(self) -> None:
        found = identify(list(self._unidentified.values()))
        self.languages.update(zip(self._unidentified, found, strict=True))
        self._unidentified.clear()
        to_remember = {self._keys[passage]: language for passage, language in self.languages.items()}
        self._index.set_meta(_LANGUAGES_KEY, json.dumps(to_remember))


def is_in_another_script(text: str) -> bool:
    """This test is cheap, and right even for one word, where the identifier cannot tell Russian from its neighbours."""
    if text.isascii():
        return False
    letters = [character for character in plain_prose(text) if character.isalpha()]
    not_latin = [letter for letter in letters if letter > LAST_LATIN_CHARACTER]
    return len(not_latin) > OTHER_SCRIPT_SHARE * len(letters)


def identify(texts: Sequence[str]) -> list[Language]:
    """Each call loads the identifier, which takes a second and 100 MB, and lets it go again."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    languages = []
    for text in texts:
        code, confidence = identifier.classify(plain_prose(text))
        if confidence < LEAST_CONFIDENCE or code == _NOT_A_LANGUAGE:
            languages.append(Language.UNCLEAR)
        elif code == "en":
            languages.append(Language.ENGLISH)
        else:
            languages.append(Language.OTHER)
    return languages
