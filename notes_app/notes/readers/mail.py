"""A saved mail: who wrote to whom, when, and what. Attachments are named, and not read."""

from contextlib import suppress
from typing import TYPE_CHECKING

from notes_app.notes.decoding import decode
from notes_app.notes.note import OF_THE_NOTE, Note, Property, Unreadable
from notes_app.notes.readers.builder import NoteBuilder, one_line
from notes_app.notes.readers.html_fragments import html_lines

if TYPE_CHECKING:
    from email.message import Message

_SHOWN_HEADERS = ("From", "To", "Cc", "Date", "Subject")
# Parsing a header takes quadratic time.
_LONGEST_HEADER = 5000
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


def read_mail(location: str) -> Note:
    import email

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


def _headers(message: "Message") -> dict[str, str]:
    written = {name.title(): value for name, value in message.raw_items()}
    return {name: _decoded_header(written[name]) for name in _SHOWN_HEADERS if name in written}


def _decoded_header(written: str) -> str:
    from email.policy import default

    # A header may hold raw bytes, in whichever encoding.
    text = one_line(decode(written[:_LONGEST_HEADER].encode("utf-8", "surrogateescape")))
    # Taken as free text: the parser for addresses raises on many that real programs write.
    return one_line(str(default.header_factory("Subject", text)))


def _day(written: str) -> str:
    """By the sender's clock, as the header shows it."""
    from email.utils import parsedate_to_datetime

    try:
        return parsedate_to_datetime(written).date().isoformat()
    except (ValueError, OverflowError):
        return ""


def _add_message(builder: NoteBuilder, message: "Message") -> None:
    builder.add_paragraph("\n".join(f"{name}: {value}" for name, value in _headers(message).items()))
    _add_part(builder, message)


def _add_part(builder: NoteBuilder, part: "Message") -> None:
    kind = part.get_content_type()
    name = part.get_filename()
    if kind == "message/rfc822":
        for forwarded in _inner_parts(part):
            _add_message(builder, forwarded)
    elif kind == "multipart/alternative" and (versions := _inner_parts(part)):
        # The last is the fullest. The plain one may only say that the mail needs HTML.
        _add_part(builder, next((version for version in reversed(versions) if _has_text(version)), versions[0]))
    elif part.is_multipart():
        for inner in _inner_parts(part):
            _add_part(builder, inner)
    elif name:
        builder.add_paragraph(f"Attachment: {_decoded_header(name)}")
    else:
        builder.add_paragraph(_text(part))


def _inner_parts(part: "Message") -> list["Message"]:
    from email.message import Message

    payload = part.get_payload()
    return [inner for inner in payload if isinstance(inner, Message)] if isinstance(payload, list) else []


def _has_text(part: "Message") -> bool:
    return any(_text(inner) for inner in part.walk())


def _text(part: "Message") -> str:
    match part.get_content_type():
        case "text/plain":
            return _decoded_body(part).strip()
        case "text/html":
            return "\n".join(html_lines(_decoded_body(part)))
        case _:
            return ""


def _decoded_body(part: "Message") -> str:
    data = part.get_payload(decode=True)
    if not isinstance(data, bytes):
        return ""
    charset = part.get_content_charset("utf-8")
    # The stated encoding may be unknown or wrong. Mail that says Latin-1 has Windows' quotation marks in it.
    with suppress(LookupError, ValueError):
        return data.decode("cp1252" if charset == "iso-8859-1" else charset)
    return decode(data)
