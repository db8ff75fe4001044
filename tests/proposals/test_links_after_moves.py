"""Over random folders: after a move every link leads to the same file, and code and front matter are unharmed.

The links are read back by the rules of Obsidian and of the web, written out here, and not by the app's own.
"""

import posixpath
import random
import re
import shutil
from collections import Counter
from urllib.parse import quote, unquote

import yaml

from tests.support.files import write

CASES = 40
SUBFOLDERS = ["", "", "work/", "work/old/", "My home/", "private/"]
NAMES = ["Plan", "Lease", "Café notes", "Bob's list", "a (1)"]
CODE = ["`{}`", "```\n{}\n```", "Indented:\n\n    {}", "<pre>\n{}\n</pre>", "<code>{}</code>"]
# Each link has a number as its text, by which it is found again.
LINK = re.compile(
    r"\[\[(?P<name>[^|\]]+)\|link (?P<a>\d+)\]\]|\[link (?P<b>\d+)\]\((?:<(?P<path>[^>]+)>|(?P<address>\S+))\)"
)


def by_name(name, here, files):
    """A whole path, or else the nearest file whose path ends so, and of those the one with the shortest path."""
    wanted = name if name.endswith((".md", ".pdf")) else f"{name}.md"
    if wanted.startswith("."):
        return posixpath.normpath(posixpath.join(posixpath.dirname(here), wanted))
    if wanted in files:
        return wanted
    alike = [path for path in files if path.endswith(f"/{wanted}") and not path.startswith(".")]
    return min(alike, key=lambda path: (-len(posixpath.commonpath([path, here])), len(path), path), default=None)


def links_in(text, here, files):
    _, front, body = text.split("---\n", 2)
    links = {}
    for found in LINK.finditer("\n".join([*yaml.safe_load(front).values(), body])):
        if found["name"]:
            links[found["a"]] = by_name(found["name"], here, files)
        else:
            path = found["path"] or unquote(found["address"])
            links[found["b"]] = posixpath.normpath(posixpath.join(posixpath.dirname(here), path))
    return links


def random_folder(chance):
    files = {chance.choice(SUBFOLDERS) + chance.choice(NAMES) + chance.choice([".md", ".md", ".pdf"]) for _ in range(9)}
    files = sorted(files | {"index.md", ".hidden/Plan.md"})
    numbers = iter(range(1000))

    def wikilink(label):
        names = chance.choice(files[1:]).removesuffix(".md").split("/")
        return f"[[{'/'.join(names[chance.randrange(len(names)) :])}|{label}]]"

    def link(here, label):
        target = chance.choice([*files, posixpath.dirname(files[-1]) + "/"])
        path = posixpath.relpath(f"/{target}", posixpath.dirname(f"/{here}")) + "/" * target.endswith("/")
        return chance.choice([wikilink(label), f"[{label}](<{path}>)", f"[{label}]({quote(path)})"])

    def note(here):
        front = {key: wikilink(f"link {next(numbers)}") for key in ("up", "next")}
        prose = [f"See {link(here, f'link {next(numbers)}')} too." for _ in range(4)]
        code = [chance.choice(CODE).format(link(here, "code")) for _ in range(3)]
        blocks = chance.sample(prose + code, 7)
        quotes = chance.choice("'\"")
        return f"---\n{yaml.dump(front, default_style=quotes, allow_unicode=True, width=999)}---\n" + "\n\n".join(
            blocks
        )

    return {path: note(path) if path.endswith(".md") else "%PDF" for path in files}


def run_case(desk, seed):
    chance = random.Random(seed)
    files = random_folder(chance)
    notes = [path for path in files if path.endswith(".md") and not path.startswith(("private/", "."))]
    old = chance.choice(notes)
    new = chance.choice(SUBFOLDERS[:-1]) + chance.choice([*NAMES, "Goal"]) + ".md"
    if new in files:
        return "taken"
    desk.has(files)
    before = desk.files()

    result = desk.use("move_note", path=old, new_path=new)
    if result.use.failed:
        assert "name something excluded" in result.remark, seed
        return "refused"
    (change,) = desk.app.changes.listed()
    desk.app.changes.apply(change.id)

    moved = {old: new}
    files_after = {moved.get(path, path) for path in files}
    for path in notes:
        text = desk.text(moved.get(path, path))
        expected = {key: moved.get(file, file) for key, file in links_in(files[path], path, files).items()}
        assert links_in(text, moved.get(path, path), files_after) == expected, (seed, path, text)
        assert re.findall(".*code\\].*", text) == re.findall(".*code\\].*", files[path]), seed
    assert all(desk.text(path) == files[path] for path in files.keys() - notes), seed
    desk.app.changes.undo(change.id)
    assert desk.files() == before, seed
    return "relinked" if len(change.diffs) > 1 else "moved alone"


def test_every_link_leads_to_the_same_file_after_a_move(desk, tmp_path):
    desk.app.notes.set_exclusions(["private/", "*.pdf"])
    outcomes = Counter()
    for seed in range(CASES):
        # A folder of its own, so that no file is taken for an excluded one of the case before.
        shutil.rmtree(desk.folder)
        (tmp_path / "app-home" / "excluded-files.json").unlink(missing_ok=True)
        write(desk.folder, {"index.md": ""})
        outcomes[run_case(desk, seed)] += 1

    assert outcomes["relinked"] > CASES / 2, outcomes
