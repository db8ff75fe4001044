"""In the question box: which model answers, and the choice of another."""

import re
import tkinter as tk
from functools import partial
from tkinter import ttk

from notes_app.ui.context import Context
from notes_app.ui.messages import OpenClaudeSettings
from notes_app.ui.richtext.lines import clipped
from notes_app.ui.toolkit.images import Icon
from notes_app.ui.toolkit.menus import Item, pop_up_below
from notes_app.workers.events import SettingsChanged

OFFERED = ("claude-sonnet-5-6", "claude-opus-5-6", "claude-haiku-5-5")
_CLAUDE = re.compile(r"claude-(?P<family>[a-z]+)-(?P<version>\d(?:-\d)?)(?:-\d{8})?")


def model_name(model: str) -> str:
    if named := _CLAUDE.fullmatch(model):
        return f"{named['family'].capitalize()} {named['version'].replace('-', '.')}"
    return clipped(model, 22)


class ModelButton(ttk.Button):
    def __init__(self, parent: tk.Misc, context: Context) -> None:
        image = context.theme.images[Icon("chevron-down", size=14)]
        super().__init__(parent, image=image, compound="right", style="Menu.TButton", command=self._offer)
        self._context = context
        context.pump.on(SettingsChanged, self, lambda _: self._draw())
        self._draw()

    def choices(self) -> list[Item]:
        settings = self._context.settings
        models = () if settings.local_url else dict.fromkeys((*OFFERED, settings.model))
        others = Item("More in the settings…", lambda: self._context.pump.post(OpenClaudeSettings()))
        return [*(Item(model_name(model), partial(self._choose, model)) for model in models), others]

    def _draw(self) -> None:
        settings = self._context.settings
        self.configure(
            text=model_name((settings.local_model or "Local model") if settings.local_url else settings.model)
        )

    def _offer(self) -> None:
        pop_up_below(self, self._context.theme, self.choices())

    def _choose(self, model: str) -> None:
        app = self._context.app
        self._context.change_settings(self, lambda: app.settings.change(model=model))
