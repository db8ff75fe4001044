"""Drives the real window: it pumps events until a condition holds, and fails on any callback exception."""

import gc
import time
import tkinter as tk
from tkinter import ttk

from notes_app.ui.dialogs.dialog import Dialog
from notes_app.ui.launch import Launcher
from notes_app.ui.toolkit.platform import MODIFIER
from tests.support import wait_until


def descendants(widget):
    for child in widget.winfo_children():
        yield child
        yield from descendants(child)


class Driver:
    def __init__(self):
        self.launcher, self.errors = Launcher(), []
        self.root = self.launcher.root
        # Clicks get times far apart, or Tk would take two for a double click.
        self.clock = 0
        self.window = self.until(lambda: self.launcher.window)
        self.root.report_callback_exception = lambda _kind, error, _trace: self.errors.append(error)
        self.context, self.chat = self.window.context, self.window.chat
        self.app = self.context.app
        self.settle()

    def step(self):
        self.root.update()
        if self.errors:
            raise self.errors.pop()
        time.sleep(0.005)

    def until(self, condition):
        return wait_until(condition, self.step)

    def settle(self):
        self.step()
        self.until(lambda: self.context.pump.idle)
        self.step()

    def indexed(self):
        state = lambda: self.window.status.state_now  # noqa: E731
        self.until(lambda: state().notes and not state().progress and not self.app.library.embedder.waiting())

    def press(self, widget, key):
        widget.focus_force()
        self.until(lambda: self.root.focus_get() is widget)
        widget.event_generate(f"<{key.replace('Mod', MODIFIER)}>")
        self.step()

    def send(self, question):
        self.chat.composer.set(question)
        self.press(self.chat.composer.text, "Return")

    def ask(self, question):
        self.send(question)
        self.until(lambda: not self.chat.running and "recalled" in self.text().rpartition(question[:30])[2])
        self.settle()

    def text(self, view=None):
        return (view or self.chat.transcript).text.get("1.0", "end").replace("\xa0", " ")

    def shows(self, words, view=None):
        self.until(lambda: words in self.text(view))

    def click(self, words, view=None, which=-1):
        view = view or self.chat.transcript
        self.shows(words, view)
        rows = [(number, row) for number, row in enumerate(self.text(view).split("\n"), 1) if words in row]
        index = f"{rows[which][0]}.{rows[which][1].index(words) + 1}"
        view.text.see(index)
        self.step()
        x, y, width, height = view.text.bbox(index)
        for event in ("<Button-1>", "<ButtonRelease-1>"):
            self.clock += 1000
            view.text.event_generate(event, x=x + width // 2, y=y + height // 2, time=self.clock)
        self.step()

    def dialog(self, title):
        def find():
            dialogs = (child for child in self.root.winfo_children() if isinstance(child, Dialog))
            return next((dialog for dialog in dialogs if title in dialog.title() and dialog.winfo_viewable()), None)

        found = self.until(find)
        self.settle()
        return found

    def push(self, dialog, label):
        next(
            w for w in descendants(dialog) if isinstance(w, ttk.Button | ttk.Checkbutton) and w.cget("text") == label
        ).invoke()
        self.settle()

    def all_text(self, dialog):
        return "".join(widget.get("1.0", "end") for widget in descendants(dialog) if isinstance(widget, tk.Text))

    def titles(self):
        tree = self.window.sidebar.tree
        return [tree.item(row, "text") for row in tree.get_children() if tree.tag_has("conversation", row)]

    def close(self):
        self.launcher.quit()
        # Tk's objects must be collected on its own thread.
        self.__dict__.clear()
        gc.collect()
