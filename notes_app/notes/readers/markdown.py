"""Markdown, with Obsidian's and Logseq's habits."""

import re
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from notes_app.notes.dates import find_day
from notes_app.notes.note import Note

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Keeps deep nesting from exhausting the YAML parser's stack.
MAX_FRONT_MATTER_CHARS = 6000
_FRONT_MATTER = re.compile(r"\s{0,4}---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_PROPERTIES = re.compile(r"(?:(?:- )?[ \t]*[\w-]{1,40}:: .*\n?)+")
_INLINE_CODE = re.compile(r"`[^`\n]{1,500}`")
_WIKILINK = re.compile(r"\[\[([^\[\]|#\n]{1,300})[^\[\]\n]{0,300}\]\]")
_LINK = re.compile(r"\]\((?:<([^>\n#]{1,300})[^>\n]{0,300}>|([^()\s#]{1,300})[^()\n]{0,300})\)")
_TAG = re.compile(r"#(?<![^\s(,]#)(?:\[\[([^\[\]\n]{1,80})\]\]|([\w/-]{1,80}))")


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Blocks tell headings and code from prose. Outliners indent freely, so indentation is not code.
    return MarkdownIt("commonmark", {"maxNesting": 40}).disable(["inline", "text_join", "code"])


def read_markdown(text: str) -> Note:
    note = Note(text)
    _apply(note, _metadata(note))
    prose: list[str] = []
    first_line = text.count("\n", 0, note.preamble) + 1
    for opening, token in pairwise(_block_parser().parse(text[note.preamble :])):
        if token.type == "inline":
            prose.append(token.content)
            if opening.type == "heading_open" and opening.map:
                title = " ".join(token.content[:300].split())
                note.headings.append((first_line + opening.map[0], int(opening.tag[1]), title))
    if not note.title and note.headings and note.headings[0][1] == 1 and note.headings[0][0] <= first_line + 3:
        note.title = note.headings[0][2]
    body = _INLINE_CODE.sub("", "\n".join(prose))
    note.tags += inline_tags(body)
    note.links += [name.rstrip("\\").strip() for name in _WIKILINK.findall(text[: note.preamble] + body)]
    note.links += [link for found in _LINK.findall(body) if (link := local_link(found[0] or found[1]))]
    return note


def inline_tags(text: str) -> list[str]:
    return [tag for found in _TAG.findall(text) if not (tag := found[0] or found[1]).isdigit()]


def local_link(target: str) -> str:
    if not target or re.match(r"[A-Za-z][\w+.-]*:|//", target):
        return ""
    return unquote(target[1:] if target.startswith("/") else "./" + target)


def _metadata(note: Note) -> dict[str, Any]:
    if block := _FRONT_MATTER.match(note.text, 0, MAX_FRONT_MATTER_CHARS):
        import yaml

        try:
            # The base loader makes only strings, lists and mappings.
            values = yaml.load(block[1], getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        except (yaml.YAMLError, RecursionError):
            values = dict(re.findall(r"^(\w+): +(.+)", block[1], re.MULTILINE))
        if isinstance(values, dict) and values:
            note.preamble = block.end()
            return values
    elif block := _PROPERTIES.match(note.text, 0, MAX_FRONT_MATTER_CHARS):
        note.preamble = block.end()
        return dict(re.findall(r"([\w-]+):: (.*)", block[0]))
    return {}


def _apply(note: Note, metadata: dict[str, Any]) -> None:
    values = {str(key).lower(): value for key, value in metadata.items()}

    def listed(separator: str, *keys: str) -> list[str]:
        found = [values.get(key, []) for key in keys]
        items = [item for value in found for item in (re.split(separator, value) if isinstance(value, str) else value)]
        return [name for item in items if isinstance(item, str) and (name := item.strip(" #[]\"'")[:200])]

    title = values.get("title")
    note.title = " ".join(title.split())[:300] if isinstance(title, str) else ""
    note.aliases = listed(",", "aliases", "alias")
    # Commas separate tags where there are any, else spaces outside [[ ]] do.
    commas = any(isinstance(values.get(key), str) and "," in values[key] for key in ("tags", "tag"))
    note.tags = listed("," if commas else r"\s+(?![^\[]*\]\])", "tags", "tag")
    note.day = next(filter(None, map(find_day, listed("\n", "date", "created", "created_at", "day"))), "")
