"""The user guide: the pages under docs/, with their pictures and links. It needs no network."""

import base64
import io
import posixpath
import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from notes_app.core.errors import NotesError
from notes_app.core.installation import PACKAGE
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog, Size
from notes_app.ui.messages import OpenKeyGuide
from notes_app.ui.richtext.lines import CopyCode, Line, OpenLinked, OpenUrl, Run
from notes_app.ui.richtext.view import RichText, index_of, row_of
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.bindings import Debounce, bind_key
from notes_app.ui.toolkit.forms import set_enabled
from notes_app.ui.toolkit.menus import Item
from notes_app.ui.workbench import Workbench

CONTENTS = "guide/README.md"
WITHOUT_A_KEY = "guide/without-a-key.md"
AFTER_RESIZE_MS = 150
BORDER_COLOUR = "#a8afba"
_PICTURE = re.compile(r"!\[[^\]]*\]\(([^):\s]+)\)")
# A line feed inside a paragraph or a list item.
_WRAPPING = re.compile(r"(?<=\S)\n *(?![-*] |\d+\. |[|#>\s]|\Z)")


def setup(workbench: Workbench) -> None:
    dialog = workbench.add_dialog("Guide", partial(GuideDialog, workbench.context))

    def open_at_keys(_event: OpenKeyGuide) -> None:
        dialog.close()
        dialog.show(WITHOUT_A_KEY)

    workbench.context.pump.on(OpenKeyGuide, workbench.context.root, open_at_keys)
    workbench.add_command("Help", Item("User guide", dialog.show, "" if platform.MAC else "F1"), before="Keyboard")
    if platform.MAC:
        # macOS puts an item of its own for this at the top of the Help menu, with Cmd+? as its shortcut.
        workbench.context.root.createcommand("::tk::mac::ShowHelp", dialog.show)


@dataclass(frozen=True)
class Page:
    # Relative to docs/.
    path: str
    text: str
    # PNGs in base64, by the address that the page gives them.
    pictures: dict[str, str]


class GuideDialog(Dialog):
    def __init__(self, context: Context, path: str = CONTENTS) -> None:
        super().__init__(context, "User guide", Size(840, 700))
        self._first_path = path
        self.page: Page | None = None
        # The places to go back to: a page's path, and the row that was at the top.
        self._history: list[tuple[str, int]] = []
        self.view = RichText(self.body, context.theme, self._follow, margin=8)
        self.view.pack(fill="both", expand=True)
        self.view.keep_readable()
        self._back = self.left_button("Back", self._go_back)
        self.left_button("Contents", lambda: self._open(CONTENTS))
        self.button("Close", self.destroy)
        set_enabled(self._back, False)
        for widget in (self, self.view.text):
            bind_key(widget, f"<{platform.REPLY_MODIFIER.replace('Mod', platform.MODIFIER)}-Left>", self._go_back)
        # The first page is loaded once the view has a width, since its pictures and tables depend on that.
        self.view.bind("<Configure>", Debounce(self, AFTER_RESIZE_MS, self._reload), add=True)
        self.present(focus=self.view.text)

    def _follow(self, action: Hashable) -> None:
        assert self.page
        match action:
            case OpenLinked(target):
                path, _, anchor = target.partition("#")
                self._open(linked_path(self.page.path, path), anchor)
            case OpenUrl(url):
                self.context.pump.call(self, lambda: platform.open_link(url), failed=self.show_problem, slow=True)
            case CopyCode(code):
                self.context.copy(code)

    def _open(self, path: str, anchor: str = "") -> None:
        def arrived(page: Page) -> None:
            if self.page and (anchor or self.page.path != path):
                self._history.append((self.page.path, row_of(self.view.text.index("@0,0"))))
            self._draw(page)
            rows = heading_rows(self.view.lines)
            self.view.text.yview(index_of(rows.get(anchor, 0)))
            self.show_problem(f"This page has no section called “{anchor}”." if anchor and anchor not in rows else "")

        self._load(path, arrived)

    def _go_back(self) -> None:
        def arrived(page: Page) -> None:
            self._draw(page)
            self.view.text.yview(index_of(row))
            self.show_problem("")

        if self._history:
            path, row = self._history.pop()
            self._load(path, arrived)

    def _reload(self) -> None:
        def arrived(page: Page) -> None:
            # A link may have been followed meanwhile.
            if self.page and self.page.path == page.path:
                self._draw(page)

        if self.page:
            self._load(self.page.path, arrived)
        else:
            self._open(self._first_path)

    def _load(self, path: str, arrived: Callable[[Page], object]) -> None:
        width = self.view.room().width
        scale = self.context.theme.scale
        self.context.pump.call(self, lambda: read_page(path, width, scale), arrived, self.show_problem)

    def _draw(self, page: Page) -> None:
        from notes_app.ui.richtext import markdown

        def shown(run: Run) -> Run:
            if "embed" in run.tags and isinstance(run.action, OpenLinked) and run.action.target in page.pictures:
                return Run("", picture=page.pictures[run.action.target])
            return run

        self.page = page
        lines = markdown.render(page.text, self.view.room())
        self.view.show([each._replace(runs=tuple(map(shown, each.runs))) for each in lines])
        set_enabled(self._back, bool(self._history))


def docs_folder() -> Path:
    """A wheel and the bundle have a copy of the pages in the package. A checkout has them beside it."""
    packaged = PACKAGE / "data" / "docs"
    return packaged if packaged.is_dir() else PACKAGE.parent / "docs"


def linked_path(page: str, address: str) -> str:
    """Where a relative address on that page leads. An empty address is the page itself."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), address)) if address else page


def read_page(path: str, width: int, scale: float) -> Page:
    """Reads files, so it is for a worker thread. Pictures are scaled for the screen, and to at most `width`."""
    docs = docs_folder()
    if path.startswith(("..", "/")) or not path.endswith(".md") or not (docs / path).is_file():
        raise NotesError(f"{posixpath.basename(path)} does not come with the app. Look for it in the source code.")
    # The renderer keeps line feeds, as notes need. Every second part is code, whose line feeds must stay.
    parts = (docs / path).read_text("utf-8").split("```")
    text = "```".join(part if number % 2 else _WRAPPING.sub(" ", part) for number, part in enumerate(parts))
    files = {address: docs / linked_path(path, address) for address in _PICTURE.findall(text)}
    return Page(path, text, {address: _scaled(file, width, scale) for address, file in files.items() if file.is_file()})


def _scaled(file: Path, width: int, scale: float) -> str:
    from PIL import Image, ImageOps

    png = io.BytesIO()
    with Image.open(file) as picture:
        ratio = min(width / picture.width, scale)
        size = (round(picture.width * ratio), round(picture.height * ratio))
        scaled = picture.convert("RGB").resize(size, Image.Resampling.LANCZOS)
    # Without a border, a screenshot would look like a part of the page.
    ImageOps.expand(ImageOps.crop(scaled, 1), 1, BORDER_COLOUR).save(png, "PNG", compress_level=1)
    return base64.b64encode(png.getvalue()).decode()


def heading_rows(lines: Sequence[Line]) -> dict[str, int]:
    """The row of each heading, by its anchor as GitHub spells it."""
    rows: dict[str, int] = {}
    for row, each in enumerate(lines):
        if not {"h1", "h2", "h3"}.isdisjoint(each.tags):
            title = "".join(run.text for run in each.runs)
            rows.setdefault(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-"), row)
    return rows
