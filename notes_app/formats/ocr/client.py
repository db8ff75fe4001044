"""Has pages recognised in a child, where a hang, a crash or a flood of memory costs one page."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from notes_app.core.errors import NotesError
from notes_app.core.text import well_formed
from notes_app.formats.child import Child, ReaderStopped, raise_any_failure
from notes_app.formats.note import Unreadable
from notes_app.formats.ocr.cache import OcrPage, Recognised
from notes_app.formats.ocr.model_files import model_folder
from notes_app.formats.picture import PageRequest

# MERGED isolated: Has pages recognised in a child, where a hang, a crash or a flood of memory costs one page.

MAX_SECONDS_FOR_A_PAGE = 180.0
_MAX_SECONDS_TO_START = 120.0


class IsolatedRecogniser:
    """For one thread. The child starts with the first page, and is replaced when it dies."""

    def __init__(self, seconds: float = MAX_SECONDS_FOR_A_PAGE) -> None:
        self._seconds = seconds
        self._child: Child | None = None

    def __enter__(self) -> "IsolatedRecogniser":
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_child()

    def read(self, request: PageRequest) -> OcrPage:
        """Unreadable and OSError are the file's fault, and any other NotesError is not."""
        try:
            reply = self._ready_child().ask(request, self._seconds)
        except BaseException:
            # Even after Ctrl+C: the reply that the child still owes would be taken for the next page's.
            self._stop_child()
            raise
        raise_any_failure(reply)
        return OcrPage(well_formed(reply["text"]), reply["left_out"])

    def _ready_child(self) -> Child:
        if self._child is None:
            folder = model_folder()
            self._child = Child("recognise")
            try:
                self._child.ask(None, _MAX_SECONDS_TO_START)
            except ReaderStopped:
                raise NotesError(
                    f"Pictures cannot be read, since the models in {folder} did not load. Install the app again."
                ) from None
        return self._child

    def _stop_child(self) -> None:
        if self._child is not None:
            self._child.stop()
            self._child = None


# MERGED whole_files: Recognises the pages of a file one after another.

# After so many pages of one file have hung or crashed the child, the rest are not tried.
_MOST_STOPS = 3


def recognise_pages(
    recogniser: IsolatedRecogniser, name: str, content: Path | bytes, numbers: Sequence[int], kept: Recognised
) -> Iterator[tuple[int, OcrPage]]:
    """Those of these pages that are due."""
    stops: list[OcrPage] = []
    for number in kept.due(numbers):
        earlier = kept.pages.get(number, OcrPage())
        request = PageRequest.of(name, content, number)._replace(earlier_text="" if earlier.problem else earlier.text)
        page = stops[-1] if len(stops) >= _MOST_STOPS else _recognise(recogniser, request)
        if page.may_pass:
            stops.append(page)
        yield number, page


def _recognise(recogniser: IsolatedRecogniser, request: PageRequest) -> OcrPage:
    try:
        return recogniser.read(request)
    except Unreadable as error:
        return OcrPage(problem=str(error), may_pass=isinstance(error, ReaderStopped))
