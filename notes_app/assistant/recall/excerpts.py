"""Cuts a hit down to the part that matches: the items of a day's list, or the sentences of a message."""

import re
from dataclasses import replace
from itertools import pairwise

from notes_app.assistant.context import TurnContext
from notes_app.core.hits import Hit
from notes_app.core.words import content_words
from notes_app.formats.dates import may_hold_year
from notes_app.formats.grids import is_csv

# A shorter passage goes whole, since a caption costs about as much as cutting would save.
SHORTEST_CUT = 150
# A list is cut only if its nearest item is this much nearer to the query than its furthest. The items with this
# share of that lead are kept. A long query tells of a whole event, which the day's other items tend to bear on.
CLEAR_LEAD = 0.25
CLEAR_LEAD_WHEN_LONG = 0.4
LONG_QUERY_WORDS = 6
SHARE_OF_LEAD = 0.5
_ITEM = re.compile(r"[-*+|] |\d+[.)] ")
_TABLE_RULE = re.compile(r"^\|[ :]*-", re.MULTILINE)
_SENTENCE = re.compile(r"\S.{0,400}?(?:[.!?](?=\s)|[。！？]|$)|\S.{0,400}", re.MULTILINE)


def matching_items(context: TurnContext, query: str, hits: list[Hit]) -> list[Hit]:
    """Cuts each dated list or table down to the items that match. Prose stays whole."""
    if not any(map(_is_a_record, hits)):
        return hits
    nearness = context.engine.retriever.nearness(context.engine.note_space, query)
    clear_lead = CLEAR_LEAD if len(content_words(query)) < LONG_QUERY_WORDS else CLEAR_LEAD_WHEN_LONG
    cut = []
    for hit in hits:
        lines = hit.text.split("\n")
        starts = [at for at, line in enumerate(lines) if is_csv(hit.path) or hit.first_row_line or _ITEM.match(line)]
        if _is_a_record(hit) and len(hit.text) > SHORTEST_CUT and len(starts) > 1:
            items = list(pairwise([0, *starts[1:], len(lines)]))
            scores = nearness(["\n".join(lines[start:end]) for start, end in items])
            lead = max(scores) - min(scores)
            least = min(scores) + SHARE_OF_LEAD * lead if lead >= clear_lead else 0
            kept = [item for item, score in zip(items, scores, strict=True) if score >= least]
            start, end = 0 if _has_column_names(hit) else kept[0][0], kept[-1][1]
            text = "\n".join(lines[start:end]).rstrip()
            hit = replace(hit, text=text, lines=(hit.lines[0] + start, hit.lines[0] + start + text.count("\n")))
        cut.append(hit)
    return cut


def _is_a_record(hit: Hit) -> bool:
    """In a diary, a log or a table the items stand by themselves. In an essay with a date they make one argument."""
    return bool(hit.time and (is_csv(hit.path) or hit.first_row_line or may_hold_year(f"{hit.path} {hit.heading}")))


def _has_column_names(hit: Hit) -> bool:
    """Later passages of a table have the names in their caption."""
    return hit.lines[0] == (hit.first_row_line or int(is_csv(hit.path))) or bool(_TABLE_RULE.search(hit.text))


def matching_sentences(context: TurnContext, query: str, hits: list[Hit], chars: int) -> list[Hit]:
    """Cuts each message down to its nearest sentence, and as many around that as fit. An ellipsis marks a cut."""
    nearness = context.engine.retriever.nearness(context.engine.turn_space, query)
    cut = []
    for hit in hits:
        if len(hit.text) > chars and (sentences := list(_SENTENCE.finditer(hit.text))):
            scores = nearness([sentence[0] for sentence in sentences])
            start, end = sentences[scores.index(max(scores))].span()
            end = max([end, *(each.end() for each in sentences if each.end() - start <= chars)])
            start = min([start, *(each.start() for each in sentences if end - each.start() <= chars)])
            hit = replace(hit, text="… " * (start > 0) + hit.text[start:end] + " …" * (end < len(hit.text)))
        cut.append(hit)
    return cut
