"""Has pages recognised in a child, where a hang, a crash or a flood of memory costs one page."""

from notes_app.core.errors import NotesError
from notes_app.core.text import well_formed
from notes_app.notes.pictures.page_request import PageRequest
from notes_app.notes.readers.child import Child, ReaderStopped, raise_any_failure
from notes_app.notes.recognition.kept_text import Page
from notes_app.notes.recognition.model_files import model_folder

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

    def read(self, request: PageRequest) -> Page:
        """Unreadable and OSError are the file's fault, and any other NotesError is not."""
        try:
            reply = self._ready_child().ask(request, self._seconds)
        except BaseException:
            # Even after Ctrl+C: the reply that the child still owes would be taken for the next page's.
            self._stop_child()
            raise
        raise_any_failure(reply)
        return Page(well_formed(reply["text"]), reply["left_out"])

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
