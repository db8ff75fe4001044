"""What the user is doing when a fault strikes, and what each activity may and must leave behind."""

import tempfile
from pathlib import Path

from notes_app.core.errors import NotesError
from notes_app.storage import backup_archive
from tests.support.apps import parts
from tests.support.fault_world import stored_in_copy
from tests.support.imports import lines


class Activity:
    """`do` runs in the process that the fault strikes. The rest runs outside it."""

    def __init__(self, world):
        self.world = world

    def must_keep(self, now, outcome):
        """The rows that only a bad page may have taken."""
        return self.world.stored

    def missing(self, now, outcome, last_sent):
        """The texts that it is known to have committed, and that are not there."""
        return []

    def problems(self, now, outcome):
        return []


def _not_among(texts, rows):
    starts = {row.text for row in rows}
    return [text[:20] for text in texts if text[:80] not in starts]


class Chatting(Activity):
    def __init__(self, world):
        super().__init__(world)
        self.question = world.new_text().strip()
        self.conversation = world.chance.choice([None, world.pick("messages").conversation])

    def do(self, app, report):
        turn = app.ask(self.question, self.conversation)
        if not turn.is_done:
            raise NotesError(turn.problem)
        report(answered=turn.id)

    def missing(self, now, outcome, last_sent):
        was_sent = self.question[:80] in last_sent
        missing = _not_among([self.question], now) if was_sent else []
        if turn := outcome.details.get("answered"):
            answers = [row for row in now if row.kind == "answer" and row.id > turn]
            missing += [] if answers else ["the answer"]
        return missing


class Importing(Activity):
    def __init__(self, world):
        super().__init__(world)
        chats = [world.new_word().replace("z", "i") for _ in range(3)]
        entries = [
            {"conversation": chat, "role": role, "text": world.new_text()}
            for chat in chats
            for role in ("user", "assistant")
        ]
        self.texts = [entry["text"] for entry in entries]
        self.export = world.folder / "export.jsonl"
        self.export.write_text(lines(*entries), "utf-8")

    def do(self, app, report):
        app.conversations.import_chats(self.export, lambda _progress: report(committed=True))

    def missing(self, now, outcome, last_sent):
        return _not_among(self.texts, now) if outcome.details.get("committed") else []


class Forgetting(Activity):
    def __init__(self, world):
        super().__init__(world)
        if world.chance.random() < 0.5:
            self.target = world.pick("memories")
            self.doomed = {self.target}
        else:
            self.target = world.pick("messages", "question")
            self.doomed = {row for row in world.stored if row.conversation == self.target.conversation}

    def do(self, app, report):
        if self.target.table == "memories":
            app.forget(self.target.id)
        else:
            app.conversations.delete(self.target.conversation)
        report(forgot=True)

    def _took_effect(self, now, outcome):
        if outcome.details.get("forgot"):
            return True
        # A row that was on the bad page may be gone without having been forgotten.
        return self.target not in now and self.target.id not in outcome.details.get("on_page", ())

    def must_keep(self, now, outcome):
        if self._took_effect(now, outcome) or self.doomed.isdisjoint(now):
            return self.world.stored - self.doomed
        return self.world.stored

    def problems(self, now, outcome):
        if not self._took_effect(now, outcome):
            return []
        self.world.forgotten |= self.doomed
        return [f"{name} holds forgotten text" for name in self.world.files_holding(self.target.text.split()[0])]


class BackingUp(Activity):
    def do(self, app, report):
        app.backups.back_up(self.world.archive)
        report(backed_up=True)

    def problems(self, now, outcome):
        before = self.world.in_archive
        with tempfile.TemporaryDirectory(dir=self.world.folder) as folder:
            backup_archive.unpack(self.world.archive, Path(folder))
            held = self.world.in_archive = stored_in_copy(Path(folder, backup_archive.USER))
        is_new = now <= held <= self.world.stored
        if is_new or (held == before and not outcome.details.get("backed_up")):
            return []
        return ["the archive is neither the old one nor the new"]


class Restoring(Activity):
    def __init__(self, world):
        super().__init__(world)
        self.since_the_backup = world.stored - world.in_archive

    def do(self, app, report):
        app.backups.restore(self.world.archive)
        report(restored=True)

    def must_keep(self, now, outcome):
        on_page = outcome.details.get("on_page", ())
        telling = {row for row in self.since_the_backup if row.id not in on_page}
        if not outcome.details.get("restored") and (not telling.isdisjoint(now) or now - self.world.in_archive):
            return self.world.stored
        self.world.forgotten -= self.world.in_archive
        return self.world.in_archive

    def problems(self, now, outcome):
        if outcome.details.get("restored") and now - self.world.in_archive:
            return ["the restore left rows that the archive does not hold"]
        return []


class Repairing(Activity):
    """A page has gone bad before it starts."""

    def do(self, app, report):
        parts(app).database.check()


ACTIVITIES = [Chatting, Importing, Forgetting, BackingUp, Restoring, Repairing]
