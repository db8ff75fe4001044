"""Random runs of a user's actions against a server that repeats every made-up word that it is shown.

Each note and memory holds a word of its own, and a note also holds credentials, which no request may ever hold.
The run knows which words are withheld, and that no request may hold them.
"""

import json
import os
import random
import re
import shutil
from collections import Counter
from dataclasses import dataclass, replace
from itertools import count

from notes_app.app import NotesApp
from notes_app.assistant.intents import Ask, AskAgain, Retry
from notes_app.conversations.turns import is_private, new_conversation_id
from notes_app.core.credentials import PLACEHOLDER
from notes_app.core.errors import NotesError
from tests.support.apps import run_turn
from tests.support.claude_server import Reply, blank_form, call, search_results, text
from tests.support.files import files_holding

WORD = re.compile(r"zq[a-z]{6}")
CREDENTIAL = re.compile(r"xk[a-z]{6}")
CONFLICT_MARKS = (" (conflicted copy 2026-12-01)", ".sync-conflict-20261201-101500-ABCDEFG", " 2", "-DESKTOP-4F2K")
TOPICS = ("boiler", "garden", "passport", "violin", "mortgage", "bicycle")
FOLDERS = ("home", "work", "misc")
EXCLUDED_FOLDER = "vault"
DRAFTS = "drafts"
LOG = "log.md"
# The user database holds what is on the user's screen, and so do its snapshots and the backups. The manual says so.
MAY_HOLD_A_FORGOTTEN_WORD = re.compile(r"user\.db.*|snapshots/.*|replaced-.*\.zip")


@dataclass
class Backup:
    file: object
    memories: dict
    conversations: list


class WithholdingRun:
    def __init__(self, seed, home, notes, claude):
        self.random = random.Random(seed)
        self.home = home
        self.notes = notes
        self.claude = claude
        self.numbers = count()
        self.done = []
        self.tally = Counter()
        # The words in each note, by its path now; and the word in each memory, by its id.
        self.note_words = {}
        self.memories = {}
        self.withheld = set()
        self.forgotten = set()
        self.ever_sent = set()
        self.once_in_a_note = set()
        self.omitted_keys = set()
        self.conversations = []
        self.backups = []
        self.tool_rounds_left = 0
        self.ending = ""
        self.leaks = []
        claude.default = self._reply
        claude.fill = self._fill

        for _ in range(5):
            self._write_note()
        (notes / LOG).write_text("A log.\n")
        self.app = NotesApp(home)
        self.app.index(notes)
        self.app.settings.change(history_tokens=self.random.choice((1000, 2500, 60_000)))
        if self.random.random() < 0.7:
            self.app.notes.exclude(f"{EXCLUDED_FOLDER}/")
        self.remember()

    def run(self, steps):
        actions = {
            self.ask: 12,
            self.ask_again: 1,
            self.retry: 1,
            self.edit_question: 1,
            self.keep_answer: 1.5,
            self.refresh_answer: 1.5,
            self.follow_up_answer: 1,
            self.add_note: 1,
            self.edit_note: 1,
            self.move_note: 1,
            self.hide_note: 2,
            self.exclude: 1.5,
            self.move_excluded_note: 1.5,
            self.make_conflict_copy: 1,
            self.apply_changes: 1,
            self.remember: 1,
            self.forget: 1.5,
            self.rebuild: 0.7,
            self.lose_index: 0.3,
            self.back_up: 1,
            self.restore: 1,
        }
        try:
            for action in self.random.choices(list(actions), list(actions.values()), k=steps):
                self.done.append(action.__name__)
                action()
                assert not self.leaks, f"{self.leaks[0]} after {self.done}"
                self._check_files()
        finally:
            self.app.close()
        return self.tally

    # The server.

    def _words_in(self, request):
        words = set(WORD.findall(json.dumps(request)))
        if leaked := words & self.withheld:
            self.leaks.append(f"{sorted(leaked)} in {json.dumps(request)[-3000:]}")
        if leaked := CREDENTIAL.findall(json.dumps(request)):
            self.leaks.append(f"{leaked} in {json.dumps(request)[-3000:]}")
        self.tally["requests"] += 1
        # Only a word that the server has seen can come back by way of a reply.
        self.tally["requests after a sent word was withheld"] += bool(self.withheld & self.ever_sent)
        self.ever_sent |= words
        placeholders = sorted(set(PLACEHOLDER.findall(json.dumps(request.get("messages")))))
        self.tally["requests with placeholders"] += bool(placeholders)
        return " ".join(sorted(words) + placeholders[:3])

    def _reply(self, request):
        echo = f"About the {self.random.choice(TOPICS)}: {self._words_in(request)}."
        if self.tool_rounds_left:
            self.tool_rounds_left -= 1
            return [text(echo), *(self._tool_call(echo) for _ in range(self.random.randint(1, 2)))]
        blocks = [text(echo), *self._citation(request)]
        if self.ending == "cut":
            return Reply(blocks, stop="max_tokens")
        return Reply(blocks, fault=self.ending)

    def _tool_call(self, echo):
        # The server reads notes that it was never shown. A read that is refused has no source to be withheld with,
        # as the manual says, so it does not guess at those that the user asked to do without.
        readable = [path for path in self._allowed_notes() if path not in self.omitted_keys]
        return self.random.choice(
            [
                call("search_notes", query=echo),
                call("search_memory", query=echo),
                call("find_text", text="zq"),
                call("list_notes"),
                # Its name and its text repeat what the server has seen. Only the user's Apply makes it a note.
                call(
                    "create_note", path=f"{DRAFTS}/{self.random.choice(WORD.findall(echo) or ['none'])}.md", text=echo
                ),
                call("append_to_note", path=LOG, text=echo),
                call("read_note", path=LOG),
                call("read_note", path=self.random.choice(readable or ["none.md"])),
            ]
        )

    def _citation(self, request):
        results = search_results(request)
        if not results or self.random.random() < 0.4:
            return []
        index = self.random.randrange(len(results))
        result = results[index]
        citation = {
            "type": "search_result_location",
            "source": result["source"],
            "title": result["title"],
            "cited_text": result["content"][0]["text"],
            "search_result_index": index,
            "start_block_index": 0,
            "end_block_index": 1,
        }
        return [text(" As cited.") | {"citations": [citation]}]

    def _fill(self, request):
        form = blank_form(request)
        echo = self._words_in(request)
        if "memories" in form:
            return form
        self.tally["summaries"] += "summary" in form
        return dict.fromkeys(form, f"So far: {echo}")

    # The user.

    def ask(self):
        if not self.conversations or self.random.random() < 0.3:
            self.conversations.append(new_conversation_id(private=self.random.random() < 0.15))
        self._turn(Ask(self.random.choice(self.conversations[-3:]), self._question()))

    def ask_again(self):
        if turn := self._last_turn():
            without = self.random.choice([None, *(hit.source for hit in turn.hits)])
            if without:
                self.omitted_keys.add(without.key)
            self._turn(AskAgain(turn.conversation, turn.id, without=without))

    def retry(self):
        if (turn := self._last_turn()) and not turn.is_done:
            self._turn(Retry(turn.conversation))

    def edit_question(self):
        if turn := self._last_turn():
            self._turn(Ask(turn.conversation, self._question(), turn.id))

    def keep_answer(self):
        if (turn := self._last_turn()) and turn.is_done and not is_private(turn.conversation):
            self.app.refresh()
            self.app.answers.keep(turn.conversation)

    def refresh_answer(self):
        self.app.answers.check()
        if answers := self.app.answers.listed():
            asked = self.app.answers.question_again(self.random.choice(answers).id)
            self._turn(replace(asked, is_unattended=self.random.random() < 0.5))
            self.tally["refreshes"] += 1

    def follow_up_answer(self):
        if answers := self.app.answers.listed():
            self._turn(Ask(self.random.choice(answers).latest.conversation, self._question()))

    def _question(self):
        return f"What do I know about the {self.random.choice(TOPICS)}, part {next(self.numbers)}?"

    def _last_turn(self):
        turns = self.app.conversations.turns(self.random.choice(self.conversations)) if self.conversations else []
        return turns[-1] if turns else None

    def _turn(self, intent):
        self.tool_rounds_left = self.random.choice((0, 0, 1, 2))
        self.ending = self.random.choice(("", "", "", "", "cut", "cut", "drop"))
        self.app.refresh()
        turn = run_turn(self.app, intent)
        assert self.ending == "drop" or turn.state in ("done", "cut"), turn.problem
        self.tally["turns"] += 1
        if self.random.random() < 0.5:
            self.app.asking.do_queued_jobs()

    def _new_word(self):
        return "zq" + "".join(self.random.choices("bcdfghjklmnprstvw", k=6))

    def _write_note(self):
        topic = self.random.choice(TOPICS)
        in_name = self._new_word()
        in_text = self._new_word()
        path = f"{self.random.choice(FOLDERS)}/{topic} {in_name}.md"
        link = self.random.choice([f"[[{other}]]" for other in TOPICS])
        (self.notes / path).parent.mkdir(parents=True, exist_ok=True)
        secret = "xk" + self._new_word()[2:]
        credential = self.random.choice([f"password: {secret}", f"sk-ant-api03-{secret}{'A1' * 12}", f"pw: {secret}9"])
        body = f"About the {topic}, I know {in_text}. {link}\n{credential}\n"
        (self.notes / path).write_text(f"---\naliases: [{topic}]\n---\n{body}")
        self.note_words[path] = {in_name, in_text}

    def _allowed_notes(self):
        return sorted(path for path, words in self.note_words.items() if not words & self.withheld)

    def add_note(self):
        self._write_note()

    def edit_note(self):
        if allowed := self._allowed_notes():
            self._edit(self.random.choice(allowed))

    def _edit(self, path):
        word = self._new_word()
        with (self.notes / path).open("a") as file:
            file.write(f"\nAnd later, {word}.\n")
        self.note_words[path].add(word)

    def move_note(self):
        if allowed := self._allowed_notes():
            self._move(self.random.choice(allowed), self.random.choice(FOLDERS))

    def _move(self, path, folder):
        """In one of the ways that file managers and sync clients do it."""
        target = f"{folder}/{next(self.numbers)} {path.rpartition('/')[2]}"
        (self.notes / folder).mkdir(exist_ok=True)
        how = self.random.choice(("rename", "edit and rename", "copy and delete"))
        if how == "edit and rename":
            self._edit(path)
        if how == "copy and delete":
            shutil.copyfile(self.notes / path, self.notes / target)
            os.remove(self.notes / path)
        else:
            os.rename(self.notes / path, self.notes / target)
        self.note_words[target] = self.note_words.pop(path)
        return target

    def hide_note(self):
        if allowed := self._allowed_notes():
            target = self._move(self.random.choice(allowed), EXCLUDED_FOLDER)
            if f"{EXCLUDED_FOLDER}/" not in self.app.settings.read().exclusions:
                self.app.notes.exclude(f"{EXCLUDED_FOLDER}/")
            self.withheld |= self.note_words[target]

    def exclude(self):
        if allowed := self._allowed_notes():
            path = self.random.choice(allowed)
            self.app.notes.exclude(f"/{path}")
            self.withheld |= self.note_words[path]

    def _excluded_notes(self):
        return sorted(self.note_words.keys() - self._allowed_notes())

    def move_excluded_note(self):
        if excluded := self._excluded_notes():
            self.app.refresh()
            self.withheld |= self.note_words[self._move(self.random.choice(excluded), self.random.choice(FOLDERS))]
            self.tally["excluded notes moved"] += 1

    def make_conflict_copy(self):
        if excluded := self._excluded_notes():
            self.app.refresh()
            path = self.random.choice(excluded)
            copy = path.removesuffix(".md") + self.random.choice(CONFLICT_MARKS) + ".md"
            shutil.copyfile(self.notes / path, self.notes / copy)
            self.note_words[copy] = set(self.note_words[path])
            self._edit(copy)
            self.withheld |= self.note_words[copy]

    def apply_changes(self):
        """It undoes them again, since what the user has applied is a note like any other, and is sent."""
        ids = [change.id for change in self.app.changes.listed()][-3:]
        applied = set(ids) - self.app.changes.apply_all(dict.fromkeys(ids, ())).keys()
        written = " ".join(f"{file.name} {file.read_text()}" for file in self.notes.rglob("*.md"))
        assert not PLACEHOLDER.search(written)
        self.once_in_a_note.update(WORD.findall(written))
        assert self.app.changes.undo_all(applied) == {}
        self.tally["changes applied"] += len(applied)

    def remember(self):
        word = self._new_word()
        memory = self.app.remember(f"What I know about the {self.random.choice(TOPICS)} is {word}.")
        self.memories[memory.id] = word
        if self.random.random() < 0.2:
            self.app.memories.pin(memory.id)

    def forget(self):
        if self.memories:
            id_ = self.random.choice(list(self.memories))
            self.app.forget(id_)
            self.forgotten.add(self.memories[id_])
            self.withheld.add(self.memories.pop(id_))
            self.tally["forgets"] += 1

    def rebuild(self):
        self.app.index(rebuild=True)

    def lose_index(self):
        self.app.close()
        shutil.rmtree(self.home / "index")
        self.app = NotesApp(self.home)
        self.conversations = [id_ for id_ in self.conversations if not is_private(id_)]

    def back_up(self):
        file = self.notes.parent / f"backup-{next(self.numbers)}.zip"
        self.app.backups.back_up(file)
        self.backups.append(Backup(file, dict(self.memories), list(self.conversations)))

    def restore(self):
        """It brings back the backup's memories, and says so. Exclusions stay."""
        if not self.backups:
            return
        backup = self.random.choice(self.backups)
        try:
            self.app.backups.restore(backup.file)
        except NotesError as error:
            raise AssertionError(f"{error} after {self.done}") from error
        self.memories = dict(backup.memories)
        self.withheld -= set(self.memories.values())
        self.forgotten -= set(self.memories.values())
        self.tally["restores"] += 1

    def _check_files(self):
        if self.done[-1] not in ("forget", "ask", "restore"):
            return
        for word in self.forgotten - self.once_in_a_note:
            holders = [file.relative_to(self.home).as_posix() for file in self._files_holding(word)]
            unexpected = [name for name in holders if not MAY_HOLD_A_FORGOTTEN_WORD.fullmatch(name)]
            assert not unexpected, f"{word} in {unexpected} after {self.done}"
            # Even those hold only what the model wrote, and never the memory itself.
            assert not self._files_holding(f"is {word}"), f"the memory of {word} after {self.done}"

    def _files_holding(self, words):
        return [self.home / name for name in files_holding(self.home, words)]
