"""The overview of the notes folder, in the words that the model reads."""

from collections import Counter
from collections.abc import Iterator

from notes_app.core.languages import language_of
from notes_app.core.text import counted
from notes_app.core.words import plain_prose
from notes_app.formats.table import why_closed
from notes_app.search.folder_facts import Overview
from notes_app.search.listing import Listed
from notes_app.search.tables.table_set import TableSet

MAX_FOLDERS = 30
MAX_NAMES = 20
MAX_REASONS = 6
MAX_TABLES = 8
# A language with less than this share of the sample may be a quotation.
LEAST_LANGUAGE_SHARE = 0.06
_NAME_CHARS = 60


def describe_notes(overview: Overview, tables: TableSet) -> str:
    return "\n".join([*_lines(overview), *_table_lines(tables)])


def _table_lines(tables: TableSet) -> Iterator[str]:
    largest, count = tables.largest(MAX_TABLES)
    if largest := [table for table in largest if table.is_worth_a_query]:
        yield f"Tables: {count:,}" + (", which list_tables names. The largest:" if count > len(largest) else ".")
        yield from (f"- {table.described(in_brief=True)}" for table in largest)


def about_unread(files: list[Listed]) -> str:
    """Names files without readable text, so that the model does not conclude that they do not exist."""
    return " ".join(f"{file.label} exists ({file.why_closed})." for file in files)


def _lines(overview: Overview) -> Iterator[str]:
    yield f"Overview of the notes folder: {counted(overview.notes, 'note')} ({_listed(overview.endings, MAX_NAMES)})."
    if overview.notes_folders:
        yield _notes_folders(overview.notes_folders)
    if overview.folders:
        yield f"Folders, with their notes: {_folders(overview.folders)}."
    if languages := _languages(overview.sample):
        yield f"Written in: {languages}."
    logs = f", and {overview.logs:,} hold entries of several dates" if overview.logs else ""
    yield f"{overview.dated:,} have a date{logs}. Open tasks: {overview.open_tasks:,}."
    if daily := overview.daily_notes:
        yield f"Daily notes: {daily.pattern}, {daily.count:,} from {daily.first} to {daily.last}."
    if overview.tags:
        yield f"Common tags: {_listed(overview.tags, MAX_NAMES)}."
    if overview.properties:
        yield f"Common properties: {_listed(overview.properties, MAX_NAMES)}."
    if overview.unread:
        kinds = overview.unread.most_common(MAX_REASONS)
        reasons = "; ".join(
            f"{count:,} {ending or 'other'} ({why_closed(reason)})" for (ending, reason), count in kinds
        )
        yield f"{counted(overview.unread.total(), 'file')} without text here, which list_notes names: {reasons}."


def _notes_folders(counts: dict[tuple[str, str], int]) -> str:
    each = [
        f"{name} ({count:,}; {f'paths start with {prefix}' if prefix else 'plain paths'})"
        for (name, prefix), count in counts.items()
    ]
    return f"They are kept in separate folders, by whose names `folder` filters: {', '.join(each)}."


def _listed(counts: Counter[str], most: int) -> str:
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    listed = [f"{name[:_NAME_CHARS]} {counts[name]:,}" for name in ranked[:most]]
    if len(ranked) > most:
        listed.append(f"and {len(ranked) - most:,} more")
    return ", ".join(listed)


def _folders(counts: Counter[str]) -> str:
    """Top-level folders are listed in preference to deeper ones."""
    chosen = sorted(counts, key=lambda folder: (folder.count("/"), -counts[folder], folder))[:MAX_FOLDERS]
    listed = [f"{folder[:_NAME_CHARS]} {counts[folder]:,}" for folder in sorted(chosen)]
    if len(counts) > len(chosen):
        listed.append(f"and {len(counts) - len(chosen):,} more")
    return ", ".join(listed)


def _languages(sample: list[str]) -> str:
    counts = Counter(filter(None, (language_of(plain_prose(text)).capitalize() for text in sample)))
    shares = {name: count / counts.total() for name, count in counts.most_common()}
    return ", ".join(
        f"{name} ({round(share, 1):.0%})" for name, share in shares.items() if share >= LEAST_LANGUAGE_SHARE
    )
