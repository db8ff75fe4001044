"""The link graph. Links are stored as written and resolved when asked, so a new note mends old links."""

import posixpath
from collections.abc import Iterable, Sequence

from notes_app.core.text import fold
from notes_app.notes.readers.formats import format_of
from notes_app.search.index.database import IndexDatabase
from notes_app.storage.database import IN_LIST, as_list


def _bare(path: str) -> str:
    stem, _ending = posixpath.splitext(path)
    return fold(stem if format_of(path) else path)


def names_of(path: str, aliases: Iterable[str]) -> set[str]:
    """Everything a link may call this note: each tail of its path, its title and its aliases."""
    parts = _bare(path).split("/")
    # Logseq writes the page a/b to a___b.md.
    tails = {"/".join(parts[start:]) for start in range(len(parts))} | {parts[-1].replace("___", "/")}
    return tails | {fold(alias) for alias in aliases if alias}


def link_names(path: str, links: Iterable[str]) -> set[str]:
    relative = ("./", "../")
    folder = posixpath.dirname(path)
    return {
        _bare(posixpath.normpath(posixpath.join(folder, link)) if link.startswith(relative) else link) for link in links
    }


def edges(index: IndexDatabase, documents: Sequence[int]) -> list[tuple[int, int]]:
    """Every (source, target) pair that has one of these notes at either end."""
    ids = as_list(documents)
    rows = index.rows(
        f"""WITH touching AS (
            SELECT document, name FROM links WHERE document {IN_LIST}
            UNION SELECT document, name FROM links WHERE name IN (SELECT name FROM names WHERE document {IN_LIST}))
        SELECT l.document, l.name, s.key, t.id, t.key FROM touching l JOIN names n ON n.name = l.name
        JOIN documents s ON s.id = l.document JOIN documents t ON t.id = n.document""",
        ids,
        ids,
    )
    candidates: dict[tuple[int, str, str], list[tuple[int, str]]] = {}
    for source, name, source_path, target, target_path in rows:
        candidates.setdefault((source, name, source_path), []).append((target, target_path))
    resolved = {(source, _meant(name, path, options)) for (source, name, path), options in candidates.items()}
    wanted = set(documents)
    return sorted(edge for edge in resolved if edge[0] != edge[1] and not wanted.isdisjoint(edge))


def _meant(name: str, source: str, options: list[tuple[int, str]]) -> int:
    """Of several notes with one name: the exact path, a file name before an alias, then the nearest."""
    if len(options) == 1:
        return options[0][0]

    def distance(option: tuple[int, str]) -> tuple[bool, bool, int, int, str]:
        bare, shared = _bare(option[1]), posixpath.commonprefix([source.split("/"), option[1].split("/")])
        return bare != name, not f"/{bare}".endswith(f"/{name}"), -len(shared), len(bare), option[1]

    return min(options, key=distance)[0]
