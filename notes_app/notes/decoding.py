"""Bytes to text, whatever the encoding, line end and Unicode form."""

import codecs
import re
import unicodedata

from notes_app.notes.note import Unreadable

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Each legacy encoding with the byte pairs or bytes that everyday text in it is made of.
_EVERYDAY = {
    "cp932": rb"\x82[\x9f-\xf1]|\x83[\x40-\x96]|\x81[\x40-\x76]|[\x88-\x97][\x40-\xfc]",
    "cp949": rb"[\xb0-\xc8][\xa1-\xfe]",
    "euc_jp": rb"[\xa1\xa4\xa5\xb0-\xcf][\xa1-\xfe]",
    "gb18030": rb"[\xa1\xa3\xb0-\xd7][\xa1-\xfe]",
    "big5": rb"[\xa1\xa4-\xc6][\x40-\xfe]",
    "cp1251": rb"[\xe0-\xff\xb8\xb3\xba\xbf\xab\xbb\x96\x97]",
}
_SAMPLE_BYTES = 65_536


def tidy(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text.replace("\0", "").lstrip("\ufeff"))


def decode(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return tidy(data.decode(encoding, "replace"))
    data = data.rstrip(b"\0") if data.endswith(b"\0\0\0") and data.strip(b"\0") else data
    sample = data[:_SAMPLE_BYTES]
    if sample.count(0) * 200 > len(sample) or (b"\0" in sample and len(sample) < 200):
        return tidy(_unmarked_utf16(data))
    if len(sample.translate(None, bytes([*range(1, 9), *range(14, 27)]))) < len(sample) * 0.97:
        raise Unreadable("a binary file, not text")
    try:
        return tidy(data.decode("utf-8"))
    except UnicodeDecodeError:
        # A long stretch of ASCII at the start says nothing.
        start = max(len(data) - len(data.lstrip(bytes(range(128)))) - 200, 0)
        return tidy(data.decode(_legacy_encoding(data[start : start + _SAMPLE_BYTES]), "replace"))


def _unmarked_utf16(data: bytes) -> str:
    even, odd = data[:_SAMPLE_BYTES:2].count(0), data[1:_SAMPLE_BYTES:2].count(0)
    try:
        text = data.decode("utf-16-le" if odd > even else "utf-16-be")
    except UnicodeDecodeError:
        text = "\0"
    if min(even, odd) * 4 > max(even, odd) or re.search("[\0-\b\ue000-\uf8ff]", text[:_SAMPLE_BYTES]):
        raise Unreadable("a binary file, not text")
    return text


def _legacy_encoding(sample: bytes) -> str:
    """Detectors need a page or so, and a note may be one line. So the shape of the bytes speaks first."""
    as_utf8 = sample.decode("utf-8", "replace")
    broken = as_utf8.count("\ufffd")
    if len(re.findall("[^\0-\x7f]", as_utf8)) - broken >= 3 * broken:
        return "utf-8"
    runs = re.findall(rb"[\x80-\xff]+", sample)
    high = sum(map(len, runs))
    in_latin_words = len(
        re.findall(rb"(?<![\x80-\xff][A-Za-z])(?<=[ -~\n])[\x80-\xff]{1,2}(?![\x80-\xff])", b" " + sample)
    )
    scores = {encoding: _everyday_share(sample, encoding) for encoding in _EVERYDAY}
    if (
        in_latin_words * 2 >= len(runs)
        and high < 2 * len(runs)
        and not re.search(rb"(\x82[\x9f-\xf1]|\x83[@-\x96]){2}", sample)
    ):
        # These bytes are letters in Central Europe and rare signs in the West.
        central = len(re.findall(rb"[A-Za-z][\xb3\xb9\xbf\x9f\x9d]|[\xb3\xb9\xf8\xec][a-z]", sample)) * 8 > high
        return _detected(sample, ["cp1250", "cp1252"]) or "cp1252" if central and high > 20 else "cp1252"
    best = max(scores, key=lambda encoding: scores[encoding])
    return best if scores[best] >= 0.7 else _detected(sample, None) or "cp1252"


def _everyday_share(sample: bytes, encoding: str) -> float:
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(sample[:4000])
    except UnicodeDecodeError:
        return 0
    letters = [letter.encode(encoding, "replace") for letter in text if not letter.isascii()]
    share = sum(bool(re.fullmatch(_EVERYDAY[encoding], letter)) for letter in letters) / max(len(letters), 1)
    # The three EUC encodings overlap: Japanese needs kana, and Korean spaces between words.
    needs = {"euc_jp": "[ぁ-ヿ]", "cp949": "[가-힣] [가-힣]"}.get(encoding)
    return share if not needs or re.search(needs, text) else share * 0.9


def _detected(sample: bytes, candidates: list[str] | None) -> str | None:
    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=candidates).best()
    return match.encoding if match else None
