"""Chooses among the passages of a period: no template, and if they do not all fit, a fair share of each day."""

import re
from collections import Counter, defaultdict

from notes_app.assistant.request.budget import cost_of
from notes_app.core.hits import Hit

# A long article that happens to bear a date in the period must not push the diary out.
PASSAGES_PER_ENTRY = 8
PASSAGES_IN_A_SHORT_PERIOD = 40
# A sentence is the template's if this share of the entries have it, and they are at least so many.
TEMPLATE_SHARE = 0.8
FEWEST_FOR_A_TEMPLATE = 4
_SENTENCE = re.compile(r"[^.!?。\n]+")
# Yesterday's and tomorrow's names differ from day to day.
_LINK_TARGET = re.compile(r"\[\[[^\[\]|\n]{1,100}\|")

Entries = list[list[Hit]]


def entries_of(hits: list[Hit]) -> Entries:
    """By note and date, in the order of the hits."""
    entries: dict[tuple[str, str], list[Hit]] = defaultdict(list)
    for hit in hits:
        entries[hit.label, hit.time].append(hit)
    return list(entries.values())


def most_telling_first(entries: Entries) -> Entries:
    """Within each entry, by how much a passage says that other days do not. What is all template is left out."""
    days_with = Counter(
        sentence for entry in entries for sentence in {each for hit in entry for each in _sentences(hit)}
    )
    template_from = max(FEWEST_FOR_A_TEMPLATE, TEMPLATE_SHARE * len(entries))

    def novelty(hit: Hit) -> float:
        return sum(len(each) / days_with[each] ** 2 for each in _sentences(hit) if days_with[each] < template_from)

    # An entry that is only template may still be all that happened that day.
    return [sorted(list(filter(novelty, entry)) or entry[:1], key=novelty, reverse=True) for entry in entries]


def fair_share(entries: Entries, tokens: int) -> list[Hit]:
    """Each entry's first passage, then each one's second, while there is room."""
    if not entries:
        return []
    # If even the first passages do not fit, they are taken evenly from the whole period.
    stride = sum(cost_of(entry[0]) for entry in entries) // max(tokens, 1) + 1
    depth = max(PASSAGES_PER_ENTRY, PASSAGES_IN_A_SHORT_PERIOD // len(entries)) if stride == 1 else 1
    chosen = []
    for place in range(depth):
        for entry in entries[::stride]:
            if place < len(entry) and cost_of(entry[place]) <= tokens:
                tokens -= cost_of(entry[place])
                chosen.append(entry[place])
    return chosen


def _sentences(hit: Hit) -> list[str]:
    lines = [line for line in _LINK_TARGET.sub("", hit.text).split("\n") if not line.startswith("#")]
    return [sentence.strip() for line in lines for sentence in _SENTENCE.findall(line)]
