"""A saved mail: who wrote to whom, when, and what. Attachments are named, but not parsed."""

import codecs
import email
import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_to_datetime

import webencodings

from notes_app.formats.builder import NoteBuilder, one_line
from notes_app.formats.decoding import decode
from notes_app.formats.html import html_lines
from notes_app.formats.note import OF_THE_NOTE, Note, Property, Unreadable

_SHOWN_HEADERS = ("From", "To", "Cc", "Date", "Subject")
# Parsing a header takes quadratic time.
_LONGEST_HEADER = 5000
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
# The space between two encoded words is no part of the text, and a character may be split between them.
_ENCODED_WORD = r"=\?[^?\s]+\?[bq]\?[^?]*\?="
_ENCODED_WORDS = re.compile(rf"{_ENCODED_WORD}(?:\s*{_ENCODED_WORD})*", re.IGNORECASE | re.ASCII)
# Under these names the WHATWG Encoding Standard decodes more characters than Python's codecs do.
_WIDER_CODECS = {"gbk": "gb18030", "iso-2022-jp": "iso2022_jp_ext", "utf-16le": "utf-16"}
_WINDOWS_SIGNS = "notes_app.windows_signs"
_LOST = "\ufffd"


def read_mail(location: str) -> Note:
    with open(location, "rb") as file:
        message = email.message_from_bytes(file.read().removeprefix(b"\xef\xbb\xbf"))
    headers = _headers(message)
    if not headers:
        raise Unreadable("not a mail: it has no sender, date or subject")
    if message.get_content_type() in _ENCRYPTED:
        raise Unreadable("an encrypted mail")
    builder = NoteBuilder()
    _add_message(builder, message)
    note = builder.finish()
    note.title = headers.get("Subject", "")
    note.day = _day(headers.get("Date", ""))
    people = [name for name in ("From", "To") if name in headers]
    note.properties = [Property(name.lower(), headers[name], OF_THE_NOTE) for name in people]
    return note


def _headers(message: Message) -> dict[str, str]:
    written = {name.title(): value for name, value in message.raw_items()}
    charset = message.get_content_charset("")
    return {name: _decoded_header(written[name], charset) for name in _SHOWN_HEADERS if name in written}


def _decoded_header(written: str, body_charset: str = "") -> str:
    # A header may hold raw bytes. If they are not UTF-8, they are most likely in the body's encoding.
    data = written[:_LONGEST_HEADER].encode("utf-8", "surrogateescape")
    text = one_line(data.decode() if _is_utf_8(data) else decoded_as_labelled(data, body_charset))
    return one_line(_ENCODED_WORDS.sub(_decoded_words, text))


def _decoded_words(words: re.Match[str]) -> str:
    try:
        # A language may follow the charset, as in "utf-8*de".
        return "".join(
            decoded_as_labelled(data, str(charset).partition("*")[0]) for data, charset in decode_header(words[0])
        )
    except (HeaderParseError, Unreadable):
        return words[0]


def _day(written: str) -> str:
    """Returns the day by the sender's clock, as the header shows it."""
    try:
        return parsedate_to_datetime(written).date().isoformat()
    except (ValueError, OverflowError):
        return ""


def _add_message(builder: NoteBuilder, message: Message) -> None:
    builder.add_paragraph("\n".join(f"{name}: {value}" for name, value in _headers(message).items()))
    _add_part(builder, message)


def _add_part(builder: NoteBuilder, part: Message) -> None:
    kind = part.get_content_type()
    name = _file_name(part)
    if kind == "message/rfc822":
        for forwarded in _inner_parts(part):
            _add_message(builder, forwarded)
    elif kind == "multipart/alternative" and (versions := _inner_parts(part)):
        # The last version is the fullest. The plain one may only say that the mail needs HTML.
        _add_part(builder, next((version for version in reversed(versions) if _has_text(version)), versions[0]))
    elif part.is_multipart():
        for inner in _inner_parts(part):
            _add_part(builder, inner)
    elif name:
        builder.add_paragraph(f"Attachment: {_decoded_header(name)}")
    else:
        builder.add_paragraph(_text(part))


def _file_name(part: Message) -> str:
    name = part.get_param("filename", header="content-disposition") or part.get_param("name") or ""
    # The triple is RFC 2231's: a charset, a language, and the bytes as Latin-1.
    return decoded_as_labelled(name[2].encode("latin-1", "replace"), name[0] or "") if isinstance(name, tuple) else name


def _inner_parts(part: Message) -> list[Message]:
    payload = part.get_payload()
    return [inner for inner in payload if isinstance(inner, Message)] if isinstance(payload, list) else []


def _has_text(part: Message) -> bool:
    return any(_text(inner) for inner in part.walk())


def _text(part: Message) -> str:
    match part.get_content_type():
        case "text/plain":
            return _decoded_body(part).strip()
        case "text/html":
            return "\n".join(html_lines(_decoded_body(part)))
        case _:
            return ""


def _decoded_body(part: Message) -> str:
    data = part.get_payload(decode=True)
    return decoded_as_labelled(data, part.get_content_charset("utf-8")) if isinstance(data, bytes) else ""


def decoded_as_labelled(data: bytes, label: str) -> str:
    """Takes the charset label as the WHATWG Encoding Standard does, since mail programs use it that way."""
    # Programs say ASCII when they do not know, and then send UTF-8.
    encoding = webencodings.lookup("utf-8" if label.lower() in ("ascii", "us-ascii") else label)
    # The standard leaves out a few that only mail uses, such as UTF-7 and ISO-2022-KR.
    is_standard = encoding is not None and encoding.name not in ("replacement", "x-user-defined")
    codec = _WIDER_CODECS.get(encoding.name, encoding.codec_info.name) if is_standard else label
    # The label may be unknown or wrong.
    with suppress(LookupError, ValueError):
        text = data.decode(codec, _WINDOWS_SIGNS)
        lost = text.count(_LOST)
        beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
        # A wrong label loses many characters, and a right one only the odd sign among sound ones.
        if not lost or (lost <= min(beyond_ascii // 3, 1 + beyond_ascii // 20) and not _is_utf_8(data)):
            return text
    return decode(data)


def _is_utf_8(data: bytes) -> bool:
    # The escape is ISO-2022's, whose bytes are all ASCII.
    return b"\x1b" not in data and data.decode("utf-8", "ignore").encode() == data


def _windows_sign(error: UnicodeError) -> tuple[str, int]:
    """Decodes a character that Windows added to a charset and Python lacks, such as € or ㈱, or gives U+FFFD."""
    if not isinstance(error, UnicodeDecodeError):
        raise error
    pair = error.object[error.start : error.start + 2]
    if error.encoding == "gb18030" and pair[0] == 0x80:
        return "€", error.start + 1
    with suppress(ValueError):
        if error.encoding == "big5hkscs":
            return pair.decode("cp950"), error.start + 2
        if error.encoding in ("iso2022_jp_ext", "euc_jp"):
            # Python knows these characters only by their codes in Shift JIS.
            row, cell = ((byte & 0x7F) - 0x21 for byte in pair)
            lead, trail = divmod(row * 94 + cell, 188)
            code = (lead + (0x81 if lead < 0x1F else 0xC1), trail + (0x40 if trail < 0x3F else 0x41))
            return bytes(code).decode("cp932"), error.start + 2
    # Left in place, a pair's second byte would be taken for the start of the next character.
    is_a_pair = error.encoding in ("gb18030", "big5hkscs", "cp932", "cp949", "euc_jp") and 0x80 < min(pair) < 0xFF
    return _LOST, error.start + len(pair) if is_a_pair else error.end


codecs.register_error(_WINDOWS_SIGNS, _windows_sign)
