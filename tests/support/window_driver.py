"""Drives the real window: it pumps events until a condition holds, and fails on any callback exception."""

import gc
import time
import tkinter as tk
from tkinter import ttk

from notes_app.ui.dialogs.dialog import Dialog
from notes_app.ui.launch import Startup
from notes_app.ui.toolkit.platform import MODIFIER
from tests.support.claude_server import cite, text
from tests.support.system import wait_until

QUESTION = "Which worktop did we choose for the kitchen?"


def cited_answer(request):
    """A reply to QUESTION with a heading, an emoji, a citation and code."""
    return [text("## Verdict 🌱\n\n"), cite(request, "It is **oak**", "oiled oak"), text(".\n\n```python\nx = 1\n```")]


def descendants(widget):
    for child in widget.winfo_children():
        yield child
        yield from descendants(child)


class TkDriver:
    """Keys, clicks and waiting, for any Tk root."""

    def __init__(self, root):
        self.root = root
        self.errors = []
        # Clicks get times far apart, or Tk would take two for a double click.
        self.clock = 0

    def fail_on_callback_errors(self):
        self.root.report_callback_exception = lambda _kind, error, _trace: self.errors.append(error)

    def step(self):
        self.root.update()
        if self.errors:
            raise self.errors.pop()
        time.sleep(0.005)

    def until(self, condition):
        return wait_until(condition, self.step)

    def press(self, widget, key):
        widget.focus_force()
        self.until(lambda: self.root.focus_get() is widget)
        widget.event_generate(f"<{key.replace('Mod', MODIFIER)}>")
        self.step()

    def text(self, view):
        return view.text.get("1.0", "end").replace("\xa0", " ")

    def shows(self, words, view=None):
        self.until(lambda: words in self.text(view))

    def click(self, words, view, which=-1):
        """`which` picks among the lines that hold the words."""
        self.shows(words, view)

        def place():
            rows = [(number, row) for number, row in enumerate(self.text(view).split("\n"), 1) if words in row]
            number, row = rows[which]
            # Indices count the pictures in a line, and characters do not.
            return f"{number}.0 + {row.index(words) + 1} any chars"

        self.click_at(view, place)

    def follow(self, kind, view, which=-1):
        """Clicks a link by the type of its action, which is the only way to tell an icon."""

        def links():
            return [run.action for line in view.lines for run in line.runs if isinstance(run.action, kind)]

        action = list(dict.fromkeys(self.until(links)))[which]
        self.click_at(view, lambda: view.links.places_of(action)[0])

    def click_at(self, view, place):
        """`place` is called anew each time, since any step may redraw the view."""

        def box():
            view.text.see(place())
            self.step()
            return view.text.bbox(place())

        x, y, width, height = self.until(box)
        for event in ("<Button-1>", "<ButtonRelease-1>"):
            self.clock += 1000
            view.text.event_generate(event, x=x + width // 2, y=y + height // 2, time=self.clock)
        self.step()

    def drawn(self, canvas):
        """The texts on a chart or a grid, once it has any."""
        items = self.until(lambda: [item for item in canvas.find_all() if canvas.type(item) == "text"])
        return [canvas.itemcget(item, "text") for item in items]

    def forget_widgets(self):
        # Tk's objects must be collected on its own thread.
        self.__dict__.clear()
        gc.unfreeze()
        gc.collect()


class Driver(TkDriver):
    """The whole app. Where no view is named, it is the transcript."""

    def __init__(self, startup=None):
        self.startup = startup or Startup()
        super().__init__(self.startup.root)
        self.window = self.until(lambda: self.startup.session).window
        self.apps_error_handler = self.root.report_callback_exception
        self.fail_on_callback_errors()
        self.context = self.window.context
        self.app = self.context.app
        self.chat = self.window.chat
        self.box = self.chat.composer
        self.views = self.window.workbench.views
        self.cards = self.views["Recalled"].widget.cards
        self.settle()

    def settle(self):
        self.step()
        self.until(lambda: self.context.pump.idle)
        self.step()

    def indexed(self):
        def is_done():
            state = self.window.status.index_state
            return state.notes and not state.progress and not self.app.indexing.waiting()

        self.until(is_done)

    def send(self, question):
        self.box.set(question)
        self.press(self.box.text, "Return")

    def ask(self, question):
        """Sends, and waits for the line that ends the reply."""
        self.send(question)
        self.until(lambda: not self.chat.running and "recalled" in self.text().rpartition(question[:30])[2])
        self.settle()

    def text(self, view=None):
        return super().text(view or self.chat.transcript)

    def click(self, words, view=None, which=-1):
        super().click(words, view or self.chat.transcript, which)

    def follow(self, kind, view=None, which=-1):
        super().follow(kind, view or self.chat.transcript, which)

    @property
    def reader(self):
        return self.views["Note"].widget

    def reads(self, name):
        """Waits until the reader has that file open."""
        self.until(lambda: self.reader.opened and self.reader.opened.hit.path.endswith(name))
        self.settle()
        return self.reader

    def _menu(self, title):
        bar = self.root.nametowidget(self.root.cget("menu"))
        return self.root.nametowidget(bar.entrycget(title, "menu"))

    def menu_labels(self, title):
        menu = self._menu(title)
        return [menu.entrycget(at, "label") for at in range(menu.index("end") + 1) if menu.type(at) == "command"]

    def choose(self, menu, label):
        """Picks a command from the menu bar, by way of More… if it is a rare one."""
        if label in self.menu_labels(menu):
            self._menu(menu).invoke(label)
        else:
            self._menu(menu).invoke("More…")
            launcher = self.window.launcher
            launcher.query.insert("end", label)
            self.until(lambda: launcher.rows and launcher.rows[0].title == label)
            self.press(launcher.query, "Return")
        self.settle()

    def dialog(self, title):
        def find():
            for child in self.root.winfo_children():
                if isinstance(child, Dialog) and title in child.title() and child.winfo_viewable():
                    return child
            return None

        found = self.until(find)
        self.settle()
        return found

    def push(self, parent, label):
        """An icon's label is its tooltip, without the key."""
        buttons = [widget for widget in descendants(parent) if isinstance(widget, ttk.Button | ttk.Checkbutton)]
        next(button for button in buttons if button.cget("text").partition(" (")[0] == label).invoke()
        self.settle()

    def all_text(self, dialog):
        return "".join(widget.get("1.0", "end") for widget in descendants(dialog) if isinstance(widget, tk.Text))

    def titles(self):
        tree = self.window.sidebar.tree
        return [tree.item(row, "text") for row in tree.get_children() if tree.tag_has("conversation", row)]

    def open_conversation(self, title):
        tree = self.window.sidebar.tree
        self.until(lambda: title in self.titles())
        tree.selection_set(next(row for row in tree.get_children() if tree.item(row, "text") == title))

    def close(self):
        self.startup.quit()
        self.forget_widgets()
