"""For random files, edits and edits from outside: applying and undoing restores the bytes, and loses no one's line."""

import codecs
import random
import unicodedata
from collections import Counter
from itertools import count

from notes_app.proposals.change import Origin
from notes_app.proposals.change_store import Changes
from notes_app.proposals.drafts import Drafts
from notes_app.proposals.writer import ChangeFailed, Writer
from tests.support.apps import parts

CASES = 250
COMMON_LINES = ["", "", "- [ ] Müsli", "## Tag", "Grüße aus Köln, schöne Tür  "]
# Long enough for its code page to be told.
FIRST_LINE = "Für die Küche müssen wir größere Töpfe und süße Äpfel kaufen."
ENCODINGS = [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be"), (b"", "cp1252")]


class Case:
    def __init__(self, seed, file):
        self.chance = chance = random.Random(seed)
        self.file = file
        self.numbers = count()
        self.mark, self.encoding = chance.choice(ENCODINGS)
        self.line_ends = chance.choice([["\n"], ["\r\n"], ["\n", "\r\n"]])
        self.forms = ["NFC"] if self.encoding == "cp1252" else chance.choice([["NFC"], ["NFD"], ["NFC", "NFD"]])
        lines = [chance.choice([*COMMON_LINES, self.new_line("old")]) for _ in range(chance.randrange(25))]
        written = "".join(map(self.as_written, [FIRST_LINE, *lines]))
        self.save(chance.choice([written, written.rstrip("\r\n")]))

    def new_line(self, who):
        return f"{who} {next(self.numbers)} für dich"

    def as_written(self, line):
        return unicodedata.normalize(self.chance.choice(self.forms), line) + self.chance.choice(self.line_ends)

    def save(self, written):
        self.file.write_bytes(self.mark + written.encode(self.encoding))

    def lines(self):
        return self.file.read_bytes().removeprefix(self.mark).decode(self.encoding).splitlines(keepends=True)

    def edited(self, lines, new_line):
        lines = list(lines)
        for _ in range(self.chance.randint(1, 3)):
            start = self.chance.randint(1, max(len(lines) - 1, 1))
            lines[start : start + self.chance.randrange(3)] = [new_line() for _ in range(self.chance.randrange(3))]
        return lines

    def edit_from_outside(self):
        lines = [line if line.endswith("\n") else f"{line}\n" for line in self.lines()]
        self.save("".join(self.edited(lines, lambda: self.as_written(self.new_line("user")))))

    def lines_by(self, who):
        return [line.rstrip("\r\n") for line in self.lines() if line.startswith(who)]


def run_case(seed, store, lock, writer, folder):
    case = Case(seed, folder.root / "a.md")
    drafts = Drafts(store, Origin(f"Assistant {seed}", str(seed)), lock)
    draft = drafts.in_folder(folder).open("a.md")
    wanted = "\n".join(case.edited(draft.text.split("\n"), lambda: case.new_line("claude")))
    change = drafts.propose([draft.with_text(wanted)])
    if change is None:
        return "no change"
    edits_before, edits_after = case.chance.random() < 0.5, case.chance.random() < 0.5

    if edits_before:
        case.edit_from_outside()
    before = case.file.read_bytes()
    users = case.lines_by("user")
    old = set(case.lines_by("old"))
    try:
        (change,) = writer.apply([change], {})
    except ChangeFailed:
        assert edits_before
        assert case.file.read_bytes() == before
        return "not applied"
    assert case.lines_by("user") == users
    assert set(case.lines_by("old")) <= old
    assert len(case.lines_by("claude")) == wanted.count("claude")

    if not edits_after:
        writer.undo([change])
        assert case.file.read_bytes() == before
        return "merged and restored" if edits_before else "restored"
    case.edit_from_outside()
    edited = case.file.read_bytes()
    users = case.lines_by("user")
    try:
        writer.undo([change])
    except ChangeFailed:
        assert case.file.read_bytes() == edited
        return "not undone"
    assert case.lines_by("user") == users
    assert case.lines_by("claude") == []
    return "undone around an edit"


def test_applying_and_undoing_restores_the_bytes_and_loses_no_outside_edit(desk):
    stores = parts(desk.app)
    # In memory, which is quicker.
    store = Changes(stores.private_conversations.database, "default")
    writer = Writer(store, stores.engine.folders, stores.engine.note_indexer.count, print)
    (folder,) = stores.engine.folders.all()
    outcomes = Counter(run_case(seed, store, stores.writing_lock, writer, folder) for seed in range(CASES))
    for outcome in ("restored", "merged and restored", "undone around an edit", "not applied", "not undone"):
        assert outcomes[outcome] > CASES / 20, outcomes
