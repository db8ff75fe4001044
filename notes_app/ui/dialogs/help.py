"""The Help menu's two pages."""

from pathlib import Path

from notes_app.core.installation import VERSION
from notes_app.services.startup import APP_TITLE
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import show_text
from notes_app.ui.toolkit.platform import MODIFIER_NAME

PRIVACY = (
    "Your notes, their index, your conversations and memories are stored and searched on this computer. "
    "When you ask, your question and what you attach, the conversation so far, and the passages, pictures and memories "
    "found for it go to Anthropic."
)
KEYS = """\
Enter sends, and Shift+Enter starts a new line. Up in an empty box edits your last question. Esc stops a reply.
@ and [[ complete a note or folder to ask about, and / a saved prompt.

{mod}+K finds any note, and {mod}+Shift+P any command. In the reader, {mod}+Shift+F finds words.

Tab moves between the parts of the window. In the conversation, the sources and the reader, Left and Right move \
between links, Enter follows one, and Up and Down scroll.

The menus show all other shortcuts."""


def show_keyboard_help(context: Context) -> None:
    show_text(context, "Keyboard", KEYS.format(mod=MODIFIER_NAME))


def show_about(context: Context, data_folder: Path, log_file: Path) -> None:
    show_text(context, "About", f"{APP_TITLE} {VERSION}\n\n{PRIVACY}\n\nData: {data_folder}\nLog: {log_file}")
