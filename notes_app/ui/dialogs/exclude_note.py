"""Excluding one note from its card, and the question about what Obsidian lists as excluded."""

from functools import partial
from pathlib import PurePath
from tkinter import ttk

from notes_app.core.sources import Source
from notes_app.services.withholding import Reach
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog
from notes_app.ui.dialogs.prompts import confirm
from notes_app.ui.dialogs.related_memories import offer_to_forget
from notes_app.ui.messages import Flash
from notes_app.workers.events import SettingsChanged

MAX_PATTERNS_SHOWN = 8


def confirm_exclusion(context: Context, note: Source) -> None:
    def ask(reach: Reach) -> None:
        text = f"{note.label} will leave search and the tools. You can undo this in the settings.\n\n{reach}"
        confirm(context, "Exclude this note", text, "Exclude", lambda: exclude(reach))

    def exclude(reach: Reach) -> None:
        context.change_settings(
            context.root, lambda: context.app.notes.exclude_note(note), lambda: excluded(reach), slow=True
        )

    def excluded(reach: Reach) -> None:
        context.pump.post(Flash(f"Excluded {note.label}"))
        offer_to_forget(context, reach.memories)

    context.pump.call(context.root, lambda: context.app.withholding.if_note_excluded(note), ask, slow=True)


def ask_about_obsidian_when_due(context: Context) -> None:
    """A question that is closed without an answer comes again at the next start. Until then the files are left out."""
    asked: set[str] = set()

    def ask_the_new(questions: dict[str, list[str]]) -> None:
        for vault in sorted(questions.keys() - asked):
            asked.add(vault)
            _ask_about_obsidian(context, vault, questions[vault])

    def look(event: SettingsChanged) -> None:
        if event.settings.followed:
            context.pump.call(context.root, context.app.notes.obsidian_questions, ask_the_new)

    context.pump.on(SettingsChanged, context.root, look)


def _ask_about_obsidian(context: Context, vault: str, patterns: list[str]) -> None:
    dialog = Dialog(context, "Obsidian's excluded files")
    listed = "\n".join(f"•  {pattern.removeprefix('/')}" for pattern in patterns[:MAX_PATTERNS_SHOWN])
    more = f"\nand {len(patterns) - MAX_PATTERNS_SHOWN:,} more" if len(patterns) > MAX_PATTERNS_SHOWN else ""
    text = (
        f"In {PurePath(vault).name}, Obsidian lists these under “Excluded files”:\n\n{listed}{more}\n\n"
        "Exclude them here too? They are then never searched or sent to Claude, and a template among them is not used "
        "for daily notes. None is sent until you choose."
    )
    ttk.Label(dialog.body, text=text, wraplength=context.theme.px(440)).pack(anchor="w")

    def answer(exclude: bool) -> None:
        dialog.destroy()
        context.change_settings(context.root, lambda: context.app.notes.answer_obsidian(vault, exclude=exclude))

    dialog.button("Exclude them", partial(answer, True), main=True)
    dialog.button("Use them", partial(answer, False))
    # It comes unasked, so a space that is being typed must not press a button.
    dialog.present(focus=dialog)
