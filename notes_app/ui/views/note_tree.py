"""The sidebar's tree of notes folders. Only open subfolders are listed, so it stays quick with any number of notes."""

import posixpath
import tkinter as tk
from functools import partial
from tkinter import ttk
from typing import Any

from notes_app.core.file_names import subfolders_above
from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.services.notes import EVERY_FOLDER, Listing
from notes_app.ui.context import Context
from notes_app.ui.dialogs.notes import new_note, rename_or_move, trash
from notes_app.ui.dialogs.withholding import confirm_exclusion
from notes_app.ui.labels import icon_of
from notes_app.ui.messages import FindInNote, LookingAt, OpenSource, ShowView
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.bindings import Debounce, bind_key
from notes_app.ui.toolkit.images import Icon
from notes_app.ui.toolkit.menus import Item, give_shortcuts, pop_up_at, take_keys_first
from notes_app.ui.toolkit.widgets import NavigationRow
from notes_app.workers.events import DataChanged, IndexState, SettingsChanged

# A subfolder shows this many rows at first, and as many more each time that they are asked for.
PAGE = 200
RELOAD_MS = 300
# The id of the row that shows more of a subfolder starts with this. No label does.
_MORE = "/more/"


class NoteTree(ttk.Frame):
    """A row's id is its note's or subfolder's label."""

    def __init__(self, parent: tk.Misc, context: Context) -> None:
        super().__init__(parent, style="Panel.TFrame")
        theme = context.theme
        self._context = context
        # How many rows each open subfolder shows.
        self._opened = {EVERY_FOLDER: PAGE}
        self._listings: dict[Source, Listing] = {}
        self._loads_begun = 0
        self._open_note: Source | None = None
        # The row to choose once it is listed.
        self._wanted = ""
        self.tree = ttk.Treeview(self, show="tree", selectmode="browse", style="Notes.Panel.Treeview", height=2)
        self.tree.configure(columns=("files",))
        self.tree.column("#0", width=theme.px(60))
        self.tree.column("files", width=theme.text_px(48), stretch=False, anchor="e")
        scrollbar = ttk.Scrollbar(self, command=self.tree.yview, style="Panel.Vertical.TScrollbar")
        scrollbar.place(in_=self.tree, relx=1, relheight=1, width=theme.px(8))
        self.tree.configure(yscrollcommand=scrollbar.set)
        capture = partial(context.pump.send, ShowView("Capture"))
        NavigationRow(self, theme, "pencil", "Add to today’s note", capture).pack(side="bottom")
        NavigationRow(self, theme, "file-plus", "New note", self._new_note).pack(side="bottom")
        self.tree.pack(fill="both", expand=True)
        self._bind_events()

    def _bind_events(self) -> None:
        tree = self.tree
        pump = self._context.pump
        reload_soon = Debounce(self, RELOAD_MS, self._load)
        for event in (DataChanged, SettingsChanged, IndexState):
            pump.on(event, self, lambda _: reload_soon.soon() if self.winfo_viewable() else None)
        pump.on(LookingAt, self, self.reveal)
        self.bind("<Map>", lambda _: self._load())
        give_shortcuts(self)
        take_keys_first(tree)
        tree.bind("<ButtonRelease-1>", lambda event: self._activate(tree.identify_row(event.y)))
        tree.bind("<FocusIn>", lambda _: tree.focus(tree.focus() or next(iter(tree.get_children()), "")))
        bind_key(tree, "<Double-1>", lambda: None)
        bind_key(tree, "<Double-ButtonRelease-1>", lambda: None)
        for key in ("<Return>", "<space>"):
            bind_key(tree, key, lambda: self._activate(tree.focus()))
        bind_key(tree, "<Right>", partial(self._fold, is_open=True))
        bind_key(tree, "<Left>", partial(self._fold, is_open=False))
        for key, label in (("<F2>", "Rename or move…"), ("<Delete>", "Move to the trash")):
            bind_key(tree, key, partial(self._run, label))
        bind_key(tree, f"<{platform.MODIFIER}-f>", lambda: self._context.pump.send(FindInNote()))
        for sequence in platform.CONTEXT_CLICKS:
            tree.bind(sequence, self._pop_up_menu)

    def _load(self) -> None:
        self._loads_begun += 1
        this_load = self._loads_begun

        def arrived(listings: dict[Source, Listing]) -> None:
            if this_load == self._loads_begun and listings != self._listings:
                self._listings = listings
                chosen, top = self.tree.focus(), self.tree.yview()[0]
                self.tree.delete(*self.tree.get_children())
                self._insert("", EVERY_FOLDER)
                self.tree.yview_moveto(top)
                self._select(chosen)
            if this_load == self._loads_begun and self._wanted:
                self._select(self._wanted)
                self.tree.see(self.tree.focus())
                self._wanted = ""

        self._context.pump.call(self, partial(self._context.app.notes.tree, dict(self._opened)), arrived, slow=True)

    def _insert(self, parent: str, place: Source) -> None:
        children, more = self._listings.get(place, ([], 0))
        for source, name, files in children:
            is_open = source in self._listings
            icon = ("chevron-down" if is_open else "chevron-right") if source.is_folder else icon_of(Hit.top_of(source))
            row: dict[str, Any] = {"text": f"  {name.removesuffix('.md')}", "values": (f"{files:,}" if files else "",)}
            self.tree.insert(
                parent, "end", source.label, image=self._context.theme.images[Icon(icon)], open=True, **row
            )
            self._insert(source.label, source)
        if more:
            self.tree.insert(parent, "end", _MORE + parent, text=f"Show {min(more, PAGE):,} more of {more:,}")

    def reveal(self, event: LookingAt) -> None:
        """Opens the subfolders above a note that has just been opened. They stay shut if the user then shuts them."""
        if event.hit and event.hit.source != self._open_note:
            self._open_note = note = event.hit.source
            for above in ("", *subfolders_above(note.key)):
                self._opened.setdefault(Source.note(note.folder, above), PAGE)
            self._wanted = note.label
            if self.winfo_viewable():
                self._load()

    def _select(self, row: str) -> None:
        if row and self.tree.exists(row):
            self.tree.selection_set(row)
            self.tree.focus(row)

    def _chosen(self) -> Source | None:
        row = self.tree.focus()
        return Source.labelled(row) if row and not row.startswith(_MORE) else None

    def _activate(self, row: str) -> None:
        self._select(row)
        source = self._chosen()
        if row.startswith(_MORE):
            parent = self.tree.parent(row)
            self._opened[Source.labelled(parent) if parent else EVERY_FOLDER] += PAGE
            self._load()
        elif row and source and source.is_folder:
            self._fold(is_open=source not in self._opened)
        elif row and source:
            self._context.pump.post(OpenSource(Hit.top_of(source)))

    def _fold(self, *, is_open: bool) -> None:
        source = self._chosen()
        if source and source.is_folder and is_open != (source in self._opened):
            if is_open:
                self._opened[source] = PAGE
            else:
                del self._opened[source]
            self._load()
        elif not is_open:
            self._select(self.tree.parent(self.tree.focus()))

    def _new_note(self) -> None:
        chosen = self._chosen() or Source.note("", "")
        place = posixpath.dirname(chosen.key)
        new_note(self._context, Source.note(chosen.folder, place and f"{place}/"))

    def commands(self) -> list[Item]:
        source = self._chosen()
        items = [Item("New note…", self._new_note)]
        if source and source.key:
            items.append(Item("Rename or move…", partial(rename_or_move, self._context, source), "F2"))
            items.append(Item("Move to the trash", partial(trash, self._context, source), "Delete"))
            items.append(Item("Keep from Claude…", partial(confirm_exclusion, self._context, source)))
        return items

    def _run(self, label: str) -> None:
        for item in self.commands():
            if item.label == label:
                item.command()

    def _pop_up_menu(self, event: "tk.Event[Any]") -> None:
        if event.type == tk.EventType.ButtonPress:
            self._select(self.tree.identify_row(event.y))
            self.tree.focus_set()
        pop_up_at(self.tree, self._context.theme, self.commands(), event.x_root, event.y_root)
