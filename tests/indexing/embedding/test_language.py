import pytest

from notes_app.indexing.embedding.embedder import Language, identify, is_in_another_script

PROSE = {
    "Bake the loaf at 240 degrees for 45 minutes.": Language.ENGLISH,
    "Die Heizung wird im Oktober gewartet, und der Druck ist nicht zu hoch.": Language.OTHER,
    "Je suis allergique aux noix.": Language.OTHER,
    "Mieszkam w Krakowie.": Language.OTHER,
}
SCRAPS = [
    "I live in Oslo.",
    "Tea, no milk.",
    "I fear xylophones.",
    "Sailing",
    "Call María José García",
    "Café au lait at Müller's",
    "git rebase --onto main",
    "12.5, 13.75, 1990, 4711, 0.003, 12.5, 88.1, 2026-03-14",
    "",
]


def test_prose_is_identified():
    assert dict(zip(PROSE, identify(list(PROSE)), strict=True)) == PROSE


def test_scraps_of_english_and_code_are_not_taken_for_another_language():
    found = dict(zip(SCRAPS, identify(SCRAPS), strict=True))
    assert [scrap for scrap in SCRAPS if found[scrap] == Language.OTHER] == []


@pytest.mark.parametrize("text", ["Привет", "会議", "我家的猫", "Μένω στην Αθήνα.", "Запусти git rebase --onto main"])
def test_another_script_is_known_from_a_word(text):
    assert is_in_another_script(text)


@pytest.mark.parametrize("text", ["Die Straße am Café", "The angle θ is measured from the horizon.", "🙂 → 1"])
def test_accents_and_symbols_are_not_another_script(text):
    assert not is_in_another_script(text)
