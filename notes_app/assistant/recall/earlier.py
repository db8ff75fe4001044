"""What a question takes from the past: memories, earlier messages, and the topic of the question before."""

import re
from dataclasses import replace
from datetime import date

from notes_app.assistant.context import TurnContext
from notes_app.assistant.recall.passages import Selection, interleaved
from notes_app.assistant.request.budget import cost_of, within_budget
from notes_app.assistant.small_talk import is_pleasantry, subject_words
from notes_app.conversations.steps import Aside
from notes_app.core.hits import NO_FILTERS, OWN_ANSWER, Hit
from notes_app.core.period import Period, around, shifted, week_from, within
from notes_app.core.relevance import RELEVANT, STILL_RELEVANT
from notes_app.core.text import counted
from notes_app.core.words import words
from notes_app.search.questions.understanding import Understood, understand
from notes_app.search.ranking.memories import memory_hit

MAX_TURNS = 5
MAX_OWN_ANSWERS = 2
MAX_MEMORIES = 5
# This many pinned memories come before those that match the question.
MAX_PINNED_FIRST = 3
_GOES_ON = re.compile(r"\W*(and|but|also|so|then|what about|how about|und|et|y|а|и)\b", re.IGNORECASE)
_REFERS_BACK = re.compile(r"\b(it|its|that|this|these|those|they|them|he|she|his|her|one|there)\b", re.IGNORECASE)
SHORT_QUESTION_WORDS = 4
FEW_SUBJECT_WORDS = 3


def memories_for(context: TurnContext, queries: list[Understood]) -> list[Hit]:
    pinned = [memory_hit(memory, {"pinned": 1}) for memory in context.memories.pinned()]
    results = (context.engine.search_memories(query.text, 2 * MAX_MEMORIES) for query in queries)
    matching = interleaved(_relevant(hits, best_at_least=STILL_RELEVANT) for hits in results)
    in_order = context.wanted(pinned[:MAX_PINNED_FIRST] + matching + pinned[MAX_PINNED_FIRST:])
    return within_budget(in_order, context.budget.memories, MAX_MEMORIES)


def all_memories(context: TurnContext) -> Selection:
    """Sends all memories that fit, for "what do you know about me?", which no search can answer."""
    if not context.settings.use_memory:
        return Selection(asides=[Aside("memories", "The user has switched memory off.")])
    every = context.wanted(memory_hit(memory, {"recent": 1}) for memory in context.memories.recent())
    sent = within_budget(every, context.budget.notes)
    count = counted(len(every), "memory is", "memories are")
    return Selection(sent, [Aside("memories", f"{count} stored, of which {len(sent)} are sent. No note was searched.")])


def messages_for(context: TurnContext, queries: list[Understood]) -> list[Hit]:
    hits = context.wanted(interleaved(_messages(context, query) for query in queries))
    chosen: dict[str, Hit] = {}
    room = context.budget.turns
    for hit in hits:
        new = [each for each in _with_its_answer(context, hit) if each.id not in chosen]
        together = [*chosen.values(), *new]
        own_answers = sum(each.author == OWN_ANSWER for each in together)
        cost = sum(map(cost_of, new))
        if cost <= room and len(together) <= MAX_TURNS and own_answers <= MAX_OWN_ANSWERS:
            chosen.update({each.id: each for each in new})
            room -= cost
    return list(chosen.values())


def _messages(context: TurnContext, query: Understood) -> list[Hit]:
    engine = context.engine
    if query.period and not query.subject:
        # "What did I do last week", asked a month ago, says nothing about this week.
        if not query.about_conversations:
            return []
        return engine.questions_asked(within(query.period, NO_FILTERS), 3 * MAX_TURNS, context.in_view)
    if query.tasks and not query.subject:
        return []
    results = engine.search_turns(query.text, 3 * MAX_TURNS, in_view=context.in_view)
    # Old tool results are noise here. The model can still search for them.
    return _relevant([hit for hit in results if hit.role != "tool"], best_at_least=RELEVANT)


def _with_its_answer(context: TurnContext, hit: Hit) -> list[Hit]:
    """An old question alone tells the model nothing. What the user stated stands by itself."""
    if hit.role != "user" or not understand(hit.text, date.today()).is_question:
        return [hit]
    answer = context.engine.answer_to(hit)
    return [hit, answer] if answer and not context.is_withheld(answer.source) else []


def _relevant(hits: list[Hit], *, best_at_least: float) -> list[Hit]:
    """Once the best hit clears `best_at_least`, the others need only clear a lower bar."""
    if not any(hit.relevance >= best_at_least for hit in hits):
        return []
    return [hit for hit in hits if hit.relevance >= STILL_RELEVANT]


def queries_for(question: str, topic: str) -> list[Understood]:
    """Returns what to search for. The first query becomes the topic. "Make it shorter" gives no query."""
    today = date.today()
    asked = understand(question, today)
    # "Thanks, that is all for today" asks for no day.
    if asked.subject and not asked.is_question and is_pleasantry(asked.subject) and is_pleasantry(question.split()[0]):
        return []
    if topic and not asked.subject and (moved := _at_another_time(understand(topic, today), asked, today)):
        return [moved]
    if asked.period or asked.tasks or asked.about_the_user:
        return [asked]
    if not subject_words(question):
        return []
    if not topic or not _leans_on_context(question):
        return [asked]
    # A short question may also change the subject, so its own words are searched as well.
    return [understand(f"{topic} {question}", today), asked]


def _at_another_time(before: Understood, asked: Understood, today: date) -> Understood | None:
    """Moves the previous question to the time that "and in March?" or "and the week before?" names."""
    period: Period | None = None
    if asked.step and before.period and date.min < before.period.first <= before.period.last < date.max:
        unit, steps = asked.step
        period = around(shifted(before.period.first if steps < 0 else before.period.last, unit, steps), unit)
        if unit == "week" and before.period == week_from(before.period.first):
            # The user's week may start on another day than the ISO week.
            period = week_from(shifted(before.period.first, unit, steps))
    elif asked.period and _only_changes_the_period(asked):
        period = understand(asked.text, today, near=before.period).period
    if period is None:
        return None
    about = before.text.replace(before.period_words, "") if before.period_words else before.text
    # Written out, the days mean the same to the next question, in any language.
    is_closed = date.min < period.first <= period.last < date.max
    written_out = " & ".join(f"{part.first} – {part.last}" for part in period.parts or [period])
    days = written_out if is_closed else asked.period_words
    moved = understand(f"{about.rstrip('?？ ')} {days}", today)
    period_words = asked.period_words or asked.text.strip("?？ ")
    return replace(moved, period=period, period_words=period_words, is_relative=True) if moved.period else None


def _only_changes_the_period(asked: Understood) -> bool:
    rest = asked.text.replace(asked.period_words, "")
    return not words(rest) or (bool(_GOES_ON.match(rest)) and len(words(rest)) <= FEW_SUBJECT_WORDS)


def _leans_on_context(question: str) -> bool:
    if len(words(question)) <= SHORT_QUESTION_WORDS:
        return True
    is_vague = len(subject_words(question)) <= FEW_SUBJECT_WORDS
    return is_vague and bool(_GOES_ON.match(question) or _REFERS_BACK.search(question))
