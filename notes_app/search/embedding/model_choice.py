"""Chooses the English or the multilingual model, by the languages in a sample of the passages.

Identifying languages is costly. So each passage's language is remembered, and new passages are identified
only when they could change the choice.
"""

import json
from collections.abc import Iterable

from notes_app.core.log import report
from notes_app.search.embedding.language import Language, identify, is_in_another_script
from notes_app.search.embedding.models import ENGLISH, MULTILINGUAL
from notes_app.search.index.database import IndexDatabase
from notes_app.search.index.space import NOTES

# Enough to know a share to within a few percent.
SAMPLE_PASSAGES = 400
# Shares of the sample that are not English. The gap keeps a mixed folder from flipping back and forth.
FOREIGN_TO_SWITCH = 0.35
FOREIGN_TO_SWITCH_BACK = 0.1
# So much of its digest tells a passage from the others in the sample.
_KEY_BYTES = 4
_LANGUAGES_KEY = "languages in the sample"


def automatic_model(index: IndexDatabase, *, may_identify: bool) -> str:
    """Remembered for each folder. Without `may_identify` it is cheap, and in doubt the earlier choice stands."""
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
    """Passages of the notes. With no notes, the conversations and memories decide."""

    def __init__(self, index: IndexDatabase) -> None:
        self._index = index
        # By passage id, for those whose language is known.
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
