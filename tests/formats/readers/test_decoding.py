import random
import unicodedata

import pytest

from notes_app.formats.decoding import decode
from notes_app.formats.note import Unreadable

GERMAN = "Herr Müller\nwohnt in Köln"
SAMPLES = [
    (GERMAN, "utf-8"),
    (GERMAN, "utf-8-sig"),
    (GERMAN, "utf-16"),
    (GERMAN, "utf-16-le"),
    (GERMAN, "utf-16-be"),
    (GERMAN, "utf-32"),
    (GERMAN, "cp1252"),
    ("Müller", "cp1252"),
    ("Die Größe kostet 5 € – le prix est “très” élevé à l’été, mais la qualité est bonne.", "cp1252"),
    ("明日は会議です。\n予算について", "shift_jis"),
    ("予算の会議", "shift_jis"),
    ("明日は会議です。", "euc_jp"),
    ("我们明天上午开会，讨论今年的预算问题。", "gbk"),
    ("# notes\n\n这个月的预算已经用完了，下个月再买新的电脑。", "gbk"),
    ("todo: 提前 buy 茅台 at 5", "gbk"),
    ("todo: 提前 buy 猫 food", "gbk"),
    ("明日は会議です。\n予算について", "iso2022_jp"),
    ("내일 예산 회의가 있습니다", "cp949"),
    ("Завтра обсудим бюджет\nи планы", "cp1251"),
    ("бюджет", "cp1251"),
    ("Αύριο θα συζητήσουμε τον προϋπολογισμό\nκαι τα σχέδια για το καλοκαίρι.", "cp1253"),
    ("מחר נדבר על התקציב\nועל התוכניות לקיץ.", "cp1255"),
    ("Yarın bütçeyi ve yaz için\nyaptığımız planları konuşacağız.", "cp1254"),
    ("Jutro omówimy budżet\ni plany na przyszły miesiąc.", "cp1250"),
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("text", "encoding"), SAMPLES)
def test_encodings_and_line_ends(text, encoding, line_end):
    assert decode(text.replace("\n", line_end).encode(encoding)) == text


def test_decomposed_accents_are_composed():
    assert decode(unicodedata.normalize("NFD", "Müller").encode()) == "Müller"


def test_an_empty_file_is_empty_text():
    assert decode(b"") == ""


def test_utf8_is_found_after_a_long_plain_start():
    text = "1,plain\n" * 100_000 + "Köln"
    assert decode(text.encode()) == text


def test_utf8_is_found_at_the_end_of_one_long_line():
    text = "plain " * 50_000 + "Köln"
    assert decode(text.encode()) == text


def test_utf8_is_read_whatever_a_page_declares():
    text = '<meta charset="iso-8859-1"><p>Köln</p>'
    assert decode(text.encode()) == text


def test_utf8_that_is_cut_short_in_a_character_is_read():
    assert decode("Grüße aus Köln ü".encode()[:-1]).startswith("Grüße aus Köln")


@pytest.mark.parametrize("damage", [b"\xff", b"\x92", b"\xe4", b"?", b""])
@pytest.mark.parametrize(
    "text",
    ["Müsli und Käse", "It’s done – that’s all", "Завтра обсудим бюджет", "我们明天上午开会，讨论今年的预算问题。"],
)
def test_utf8_with_any_one_byte_damaged_is_read_as_utf8(text, damage):
    data = text.encode()
    for at in range(len(data)):
        damaged = data[:at] + damage + data[at + 1 :]
        assert decode(damaged) == damaged.decode("utf-8", "replace")


@pytest.mark.parametrize("damage", [b"\xff", b"\x92", b"\xe4"])
@pytest.mark.parametrize("text", ["Müsli", "Voyage à Paris", "Grüße"])
def test_one_sound_letter_outweighs_one_stray_byte(text, damage):
    assert decode(text.encode() + b" it" + damage + b"s") == f"{text} it\ufffds"


@pytest.mark.parametrize("text", ["Er sagte: „Gruß“", "The “CAFÉ” is shut", "Il a dit «\xa0été\xa0» hier"])
def test_a_code_page_that_spells_utf8_by_chance_is_not_taken_for_it(text):
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("opening", ["BMW", "MZ", "ID3", "OTTO"])
def test_a_note_that_opens_like_a_binary_file_is_read(opening, encoding):
    text = f"{opening}: Herr Müller wohnt in Köln"
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("reset", ["\x1b[0m", "\x1b(B\x1b[m", "\x1b(B", "\x1b8"])
@pytest.mark.parametrize("place", ["Cologne", "Köln"])
def test_a_pasted_terminal_log_is_read(reset, place):
    text = f"\x1b[31mFAILED{reset} in {place}\n" * 5
    assert decode(text.encode()) == text


@pytest.mark.parametrize("opening", [b"", b"BM", b"GIF89a", b"\x89PNG\r\n\x1a\n"])
def test_a_binary_file_is_refused(opening):
    with pytest.raises(Unreadable, match="^a binary file, not text$"):
        decode(opening + random.Random(1).randbytes(5000))


@pytest.mark.parametrize(
    ("words", "encoding"),
    [("Herr Müller", "cp1252"), ("来週は京都へ旅行します。新幹線の切符を予約しました。", "cp932")],
)
def test_an_encoding_is_found_after_a_long_plain_start(words, encoding):
    assert decode(("1,plain\n" * 20_000 + words).encode(encoding)).endswith(words)


def test_a_code_page_is_told_after_a_long_start_in_ascii():
    text = "Plain old words here.\n" * 1000 + "Мы поехали на дачу в субботу и посадили картошку."
    assert decode(text.encode("cp1251")) == text
