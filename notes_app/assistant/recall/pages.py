"""Recall for a person or a project that the question names: its own page, and the latest notes that link to it."""

import posixpath
from dataclasses import replace
from itertools import islice

from notes_app.assistant.context import TurnContext
from notes_app.assistant.recall.excerpts import matching_items
from notes_app.assistant.request.budget import within_budget
from notes_app.core.hits import OWN_ANSWER, Filters, Hit
from notes_app.core.sources import Source
from notes_app.core.words import WORD, content_words
from notes_app.search.catalog import Catalog
from notes_app.search.questions.understanding import MAX_QUESTION_CHARS, Understood
from notes_app.search.ranking.substance import with_substance

MAX_PAGES = 3
MAX_LINKING = 3
LONGEST_NAME_WORDS = 6
# Of a longer page, the start goes. The search adds its passages that match.
PAGE_TOKENS = 600


def about_pages_named(context: TurnContext, catalog: Catalog, query: Understood) -> list[Hit]:
    also_named = context.memories.names_meant_by(query.text) if context.settings.use_memory else []
    text = " ; ".join([query.text[:MAX_QUESTION_CHARS].replace(query.period_words or ";", ";"), *also_named])
    hits = []
    for page, name in islice(_pages_named(catalog, text).items(), MAX_PAGES):
        if own := context.wanted(with_substance(catalog.passages(Filters.only(page), "named"))):
            hits += within_budget(own[:2], PAGE_TOKENS)
            linking = () if query.period else catalog.passages_linking_to(page)
            latest = islice((hit for hit in linking if context.wanted([hit])), MAX_LINKING)
            hits += matching_items(context, name, [replace(hit, linked_from=page.key) for hit in latest])
    return within_budget((hit for hit in hits if hit.author != OWN_ANSWER), context.budget.pages)


def _pages_named(catalog: Catalog, text: str) -> dict[Source, str]:
    """Returns each page with the words that name it. Either they or the file's name must have a capital."""
    words = list(WORD.finditer(text))
    pages: dict[Source, str] = {}
    taken_to = 0
    for at, first in enumerate(words):
        for last in reversed(words[at : at + LONGEST_NAME_WORDS]):
            name = text[first.start() : last.end()]
            is_free = first.start() >= taken_to and not all(map(str.isdecimal, content_words(name)))
            page = catalog.page_called(name) if is_free else None
            if page and ((at and name[0].isupper()) or not posixpath.basename(page.key)[0].islower()):
                pages.setdefault(page, name)
                taken_to = last.end()
    return pages
