"""What Today shows. It needs no key, and sends nothing."""

from dataclasses import dataclass, field
from datetime import date, timedelta

from notes_app.assistant.parts import Parts
from notes_app.conversations.kept_answers import KeptAnswer
from notes_app.core.hits import NO_FILTERS, Filters, Hit
from notes_app.proposals.change import NoteChange, visible
from notes_app.search.listing import ListedTask
from notes_app.services.answers import AnswerService

RECENT_NOTES = 5
DAYS_AHEAD = 7


@dataclass(frozen=True)
class Today:
    day: date = field(default_factory=date.today)
    # What is planned for today, then what is late, the least late first, and then today's note's tasks with no date.
    tasks: tuple[ListedTask, ...] = ()
    coming: tuple[ListedTask, ...] = ()
    answers: tuple[KeptAnswer, ...] = ()
    changes: tuple[NoteChange, ...] = ()
    # Each note with the time of its last change.
    recent: tuple[tuple[Hit, float], ...] = ()


class TodayService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def state(self) -> tuple[object, ...]:
        """Differs whenever Today or a check of the answers could. It is quick enough to ask at any time."""
        engine = self._parts.engine
        notes = engine.index.value("SELECT count(*) FROM files"), engine.note_space.newest_document
        is_embedding = bool(engine.index.value("SELECT 1 FROM waiting"))
        return *notes, is_embedding, date.today(), self._parts.database.last_change(), self._parts.settings.current

    def read(self) -> Today:
        return self._parts.upkeep.with_repair(self._read)

    def _read(self) -> Today:
        parts = self._parts
        today = date.today()
        answers = tuple(AnswerService(parts).listed())
        changes = visible([*parts.changes.waiting(), *parts.private_changes.waiting()], parts.engine.withholding)
        if not parts.engine.indexed_folders():
            return Today(today, answers=answers, changes=tuple(changes))
        catalog = parts.engine.catalog()
        planned = [(task.planned, task) for task in catalog.tasks(NO_FILTERS, "open", date.max.isoformat())]
        now, soon = today.isoformat(), (today + timedelta(DAYS_AHEAD)).isoformat()
        due = sorted((task for day, task in planned if day <= now), key=lambda task: min(task.due, now), reverse=True)
        due += [task for task in catalog.tasks(Filters(after=now, before=now), "open") if not task.due]
        coming = sorted((task for day, task in planned if now < day <= soon), key=lambda task: task.planned)
        return Today(today, tuple(due), tuple(coming), answers, tuple(changes), tuple(catalog.recent(RECENT_NOTES)))
