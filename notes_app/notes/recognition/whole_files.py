"""Recognises the pages of a file one after another."""

from collections.abc import Iterator, Sequence

from notes_app.notes.note import Note, Unreadable
from notes_app.notes.readers.child import ReaderStopped
from notes_app.notes.readers.reading import read_note
from notes_app.notes.recognition.isolated import IsolatedRecogniser
from notes_app.notes.recognition.kept_text import Page, Recognised
from notes_app.notes.recognition.merging import with_recognised_text

# After so many pages of one file have hung or crashed the child, the rest are not tried.
_MOST_STOPS = 3


def read_and_recognise(location: str) -> Note:
    """Any file's text, with that of its pictures or scanned pages. It takes seconds a page, and keeps nothing.

    It raises Unreadable, with the reason, for a file that has no text.
    """
    note = read_note(location)
    with IsolatedRecogniser() as recogniser:
        pages = dict(recognise_pages(recogniser, location, note.scanned_pages))
    return with_recognised_text(note, Recognised(pages))


def recognise_pages(
    recogniser: IsolatedRecogniser, location: str, numbers: Sequence[int]
) -> Iterator[tuple[int, Page]]:
    stops: list[Page] = []
    for number in numbers:
        page = stops[-1] if len(stops) >= _MOST_STOPS else _recognise(recogniser, location, number)
        if page.may_pass:
            stops.append(page)
        yield number, page


def _recognise(recogniser: IsolatedRecogniser, location: str, number: int) -> Page:
    try:
        return Page(recogniser.text_of(location, number))
    except Unreadable as error:
        return Page(problem=str(error), may_pass=isinstance(error, ReaderStopped))
