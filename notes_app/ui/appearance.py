"""Light or dark, and the size of the text."""

from notes_app.storage.settings import Settings
from notes_app.ui.context import Context
from notes_app.ui.toolkit import platform

SMALLEST_TEXT = 8
LARGEST_TEXT = 24


def wants_dark(settings: Settings) -> bool:
    """Asking the system can start a program, so do not call this on the Tk thread."""
    if settings.theme == "system":
        return platform.system_is_dark()
    return settings.theme == "dark"


def apply_appearance(context: Context) -> None:
    settings = context.settings
    context.pump.call(
        context.root, lambda: wants_dark(settings), lambda dark: context.theme.apply(dark, settings.text_size)
    )


def resize_text(context: Context, step: int) -> None:
    app = context.app

    def store() -> None:
        # The size is read from the file, because the snapshot lags behind a key that is held down.
        size = app.settings.read().text_size + step
        app.settings.change(text_size=min(max(size, SMALLEST_TEXT), LARGEST_TEXT))

    context.perform(store, changes_settings=True, slow=False)
