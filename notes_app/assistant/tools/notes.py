"""Runs the tools. None writes to the notes folder, and all reach it through its one access check."""

from bisect import bisect_right
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from pydantic import ValidationError

from notes_app.assistant.recall import within_budget
from notes_app.assistant.request.prompt import caption, hit_block, search_result
from notes_app.assistant.tools import arguments
from notes_app.conversations.turns import Block, Step
from notes_app.core.errors import NotesError
from notes_app.core.hits import Hit
from notes_app.core.log import report
from notes_app.core.text import counted, estimate_tokens, well_formed
from notes_app.notes.passages import BLOB
from notes_app.search.engine import SearchEngine
from notes_app.storage.settings import describe_invalid

MAX_HITS, MAX_LINKS = 40, 40
SIGNATURES: dict[str, type[arguments.Arguments]] = {
    "search_notes": arguments.SearchNotes,
    "read_note": arguments.ReadNote,
    "list_notes": arguments.ListNotes,
    "find_text": arguments.FindText,
    "search_memory": arguments.SearchMemory,
    "remember": arguments.Remember,
}
DEFINITIONS = [arguments.definition(name, shape) for name, shape in SIGNATURES.items()]


@dataclass(frozen=True)
class Result:
    step: Step
    # Counts, paging and links: whatever is not a citable passage.
    remark: str = ""

    def block(self, tool_use_id: str) -> Block:
        content: Any = self.remark
        if self.step.hits:
            # The API refuses search results mixed with other blocks, so the remark is dressed as one.
            remark = [search_result("about", "About these results", [self.remark])] if self.remark else []
            content = [*map(hit_block, self.step.hits), *remark]
        return {"type": "tool_result", "tool_use_id": tool_use_id, "content": content} | (
            {"is_error": True} if self.step.failed else {}
        )

    def as_text(self) -> str:
        return "\n\n".join(filter(None, (*(f"## {caption(hit)}\n{hit.text}" for hit in self.step.hits), self.remark)))


def _refuse_to_remember(_: arguments.Remember) -> Hit:
    raise NotesError("Nothing can be remembered from here.")


@dataclass(frozen=True)
class Tools:
    library: SearchEngine
    tokens: int
    # Keys of what the user asked this turn to do without.
    omit: Collection[str] = ()
    skip_turns: tuple[str, int] = ("", 0)
    use_memory: bool = True
    save: Callable[[arguments.Remember], Hit] = _refuse_to_remember

    def run(self, name: str, values: object) -> Result:
        """A failure is a result too, which the model can act on."""
        try:
            if name not in SIGNATURES:
                raise NotesError(f"There is no tool named {name}.")
            result: Result = getattr(self, f"_{name}")(SIGNATURES[name].model_validate(values))
        except ValidationError as error:
            problem = f"The arguments are not valid: {describe_invalid(error)}."
        except Exception as error:
            problem = report(error)
        else:
            return replace(result, step=replace(result.step, summary=well_formed(result.step.summary)))
        problem = well_formed(problem)
        return Result(Step(name, well_formed(f"{name} failed: {problem}"), failed=True), problem)

    def _fit(self, hits: list[Hit], most: int) -> tuple[Hit, ...]:
        return tuple(
            within_budget((hit for hit in hits if self._wants(hit.key, *hit.paths)), self.tokens, min(most, MAX_HITS))
        )

    def _wants(self, *keys: str) -> bool:
        return not any(key in self.omit or f"note:{key}" in self.omit for key in keys)

    def _search_notes(self, given: arguments.SearchNotes) -> Result:
        self.library.require_folder()
        hits = self._fit(
            self.library.search_notes(given.query, min(given.limit, MAX_HITS), given.filters()), given.limit
        )
        return Result(Step("search_notes", f"Searched “{given.query}”", hits), "" if hits else "No passage matches.")

    def _search_memory(self, given: arguments.SearchMemory) -> Result:
        if not self.use_memory:
            raise NotesError("The user has switched memory off.")
        most, filters = min(given.max_results, MAX_HITS), given.filters()
        found = self.library.search_memories(given.query, most, filters)
        found += self.library.search_turns(given.query, most, filters, self.skip_turns)
        # Memories come first unless they are beside the point.
        hits = self._fit(sorted(found, key=lambda hit: (hit.relevance < 0.2, hit.kind != "memory")), most)
        return Result(
            Step("search_memory", f"Searched memory for “{given.query}”", hits), "" if hits else "Nothing matches."
        )

    def _list_notes(self, given: arguments.ListNotes) -> Result:
        notes = [note for note in self.library.catalog().notes(given.filters()) if self._wants(note.path)]
        lines: list[str] = []
        room = self.tokens
        for note in notes[given.offset : given.offset + given.limit]:
            line = " ".join((note.day, note.path, *(f"#{tag}" for tag in note.tags[:8])))
            room -= estimate_tokens(line)
            if room < 0 and lines:
                break
            lines.append(line)
        paths = tuple(note.path for note in notes[given.offset : given.offset + len(lines)])
        head = f"{counted(len(notes), 'note')} in all.{_paging(given.offset, len(lines), len(notes))}"
        scope = "".join(f", {name} {value}" for name, value in vars(given.filters()).items() if value)
        return Result(
            Step("list_notes", f"Listed {counted(len(notes), 'note')}{scope}", paths=paths), "\n".join((head, *lines))
        )

    def _find_text(self, given: arguments.FindText) -> Result:
        if not given.text.strip() or "\n" in given.text:
            raise NotesError("Give some text from a single line.")
        found = self.library.catalog().matches(well_formed(given.text), given.filters(), match_case=given.match_case)
        found = [hit for hit in found if self._wants(hit.path)]
        shown = tuple(found[given.offset : given.offset + max(min(self.tokens // 150, MAX_HITS), 1)])
        total = f"{counted(len(found), 'line')} in {counted(len({hit.path for hit in found}), 'note')}."
        return Result(
            Step("find_text", f"Looked for “{given.text}”", shown),
            total + _paging(given.offset, len(shown), len(found)),
        )

    def _read_note(self, given: arguments.ReadNote) -> Result:
        path, note = self.library.read(given.path)
        if not self._wants(path):
            raise NotesError("The user asked for an answer without that note.")
        lines = note.text.removesuffix("\n").split("\n")
        first, last = given.start_line, min(given.end_line or len(lines), len(lines))
        if given.page and note.page_starts:
            if given.page > len(note.page_starts):
                raise NotesError(f"{path} has {counted(len(note.page_starts), 'page')}.")
            starts = [*note.page_starts, len(lines) + 1]
            first, last = max(first, starts[given.page - 1]), starts[given.page] - 1
        if first > last:
            raise NotesError(f"That range is empty: {path} has {counted(len(lines), 'line')}.")
        taken, onward = _page_of(lines, first, last, given.start_char, self.tokens)
        hits = []
        for page, group in groupby(enumerate(taken, first), lambda item: bisect_right(note.page_starts, item[0])):
            numbers, texts = zip(*group, strict=True)
            if "".join(texts).strip():
                hits.append(
                    Hit(
                        "note",
                        "\n".join(texts),
                        why=("read with a tool",),
                        path=path,
                        lines=(numbers[0], numbers[-1]),
                        page=page or None,
                    )
                )
        try:
            links, backlinks = (
                list(filter(self._wants, paths))[:MAX_LINKS] for paths in self.library.catalog().links(path)
            )
        except NotesError:
            links, backlinks = [], []
        remarks = [f"Lines {first}–{first + len(taken) - 1} of {len(lines)}{'' if hits else ', all empty'}.{onward}"]
        remarks += [
            f"{label}: {', '.join(paths)}" for label, paths in (("Links", links), ("Backlinks", backlinks)) if paths
        ]
        return Result(Step("read_note", f"Read {path}", tuple(hits), (path, *links, *backlinks)), "\n".join(remarks))

    def _remember(self, given: arguments.Remember) -> Result:
        return Result(Step("remember", "Saved a memory", (self.save(given),)))


def _paging(offset: int, shown: int, total: int) -> str:
    if shown == total or not shown:
        return ""
    onward = f" For more, use offset {offset + shown}." if offset + shown < total else ""
    return f" These are {offset + 1} to {offset + shown}.{onward}"


def _page_of(lines: list[str], first: int, last: int, start_char: int, tokens: int) -> tuple[list[str], str]:
    """As many lines as fit, and how to ask for the rest."""
    taken: list[str] = []
    for number in range(first, last + 1):
        line = BLOB.sub("[embedded data]", lines[number - 1])[start_char if number == first else 0 :]
        cost = estimate_tokens(line)
        if cost > tokens and taken:
            return taken, f" To go on, use start_line {number}."
        if cost > tokens:
            fits = len(line) * tokens // cost
            return [line[:fits]], f" The line goes on: use start_line {number} and start_char {start_char + fits}."
        taken.append(line)
        tokens -= cost
    return taken, ""
