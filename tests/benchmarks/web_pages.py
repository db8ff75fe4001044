"""How much of a manual's pages survives extraction, beside trafilatura's own Markdown. Pages come from loopback."""

import argparse
import json
import random
import re
from collections import Counter
from pathlib import Path

import trafilatura
from lxml import html

from notes_app.core.text import letters
from notes_app.formats.download import download
from notes_app.formats.note import Unreadable
from tests.support.site import Served, Site

PAGES_OF_A_MANUAL = 25
# Whole pages are counted, menus and footers too, so no method should reach every part.
PARTS = {
    "paragraphs": "//p[string-length(normalize-space()) > 60]|//pre",
    "headings": "//h1|//h2|//h3",
    "cells": "//table[.//th]//td[not(.//table)]",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manuals", type=Path, nargs="+", help="folders of HTML files")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    chance = random.Random(args.seed)
    counts = Counter()
    with Site() as site:
        for manual in args.manuals:
            files = sorted(file for file in manual.rglob("*.html") if file.is_file())
            for file in chance.sample(files, min(PAGES_OF_A_MANUAL, len(files))):
                data = file.read_bytes()
                counts["pages"] += 1
                try:
                    ours = download(site.has("/page", Served(data, "text/html"))).text
                except Unreadable as error:
                    print(json.dumps({"refused": file.name, "why": str(error)}))
                    ours = ""
                texts = {"app": ours, "trafilatura": trafilatura.extract(data, output_format="markdown") or ""}
                texts = {name: letters(re.sub(r"\]\([^)]*\)", "", text)) for name, text in texts.items()}
                page = html.fromstring(data.decode(errors="replace").encode(), parser=html.HTMLParser(encoding="utf-8"))
                for part, path in PARTS.items():
                    openings = [opening for each in page.xpath(path) if (opening := letters(each.text_content())[:40])]
                    counts[part] += len(openings)
                    for name, text in texts.items():
                        counts[f"{part}, {name}"] += sum(opening in text for opening in openings)
    print(json.dumps(counts))


if __name__ == "__main__":
    main()
