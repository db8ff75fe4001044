import pytest

from tests.importers.samples import artifact, canvas, chatgpt, claude_ai, claude_said, human, write_json
from tests.support.files import write
from tests.support.imports import lines
from tests.support.memories import extracts


@pytest.fixture
def trip(bare_app, tmp_path):
    messages = [
        ("assistant", "Bo", "2026-05-08", "Hello Ana, where did you go on holiday?"),
        ("user", "Ana", "2026-05-08", "Lisbon, and it was lovely."),
        ("assistant", "Bo", "2026-05-08", "I adopted a puppy, Ana."),
        ("user", "Ana", "2026-07-20", "I adopted a kitten."),
    ]
    entries = [
        {"conversation": "trip", "id": f"m{n}", "role": r, "name": who, "time": day, "text": t}
        for n, (r, who, day, t) in enumerate(messages)
    ]
    file = write(tmp_path, {"t.jsonl": lines(*entries, {"conversation": "trip", "role": "user"})}) / "t.jsonl"
    assert "line 5" in bare_app.conversations.import_chats(file).skipped[0].name
    bare_app.indexing.embed_waiting()
    return file


def test_neighbours_speakers_and_dates_count(bare_app, trip):
    def best(query, count=1):
        return [hit.source_id for hit in bare_app.search(query, scope="turns", limit=count)]

    assert "m1" in best("holiday", 2)
    assert (best("What did Ana adopt?"), best("What did Bo adopt?")) == (["m3"], ["m2"])
    assert best("Which pet was adopted in July 2026?") == ["m3"]


def test_an_imported_chat_can_be_carried_on_and_stays_deleted(bare_app, trip, claude):
    conversation = bare_app.conversations.recent()[0].id
    assert bare_app.ask("And then?", conversation).state == "done"
    bare_app.conversations.delete(conversation)
    assert bare_app.conversations.import_chats(trip).conversations == 0


def test_distilling_is_estimated_first_and_yields_to_newer_memories(bare_app, trip, claude):
    bare_app.remember("Ana's kitten ran away.")
    extraction = bare_app.asking
    assert extraction.estimate_distilling().cost > 0 and claude.forms == []
    extracts(claude, "Ana has a kitten.", "adopted a kitten", "supersedes", "ran away")
    extraction.queue_distilling()
    bare_app.asking.do_queued_jobs(distil=True)
    states = {memory.text: memory.status for memory in bare_app.memories.recent(everything=True)}
    assert states == {"Ana's kitten ran away.": "active", "Ana has a kitten.": "superseded"}
    assert extraction.estimate_distilling().conversations == 0


BEES = "I keep bees."
NOT_THE_USERS = {
    "attachment": claude_ai(human("Read this.", BEES)),
    "artifact": claude_ai(human("Write it."), claude_said("", artifact(content=BEES))),
    "canvas": chatgpt(("user", "Write it."), canvas("create", content=BEES)),
}


@pytest.mark.parametrize("kind", NOT_THE_USERS)
def test_a_document_in_a_chat_is_found(bare_app, tmp_path, kind):
    bare_app.conversations.import_chats(write_json(tmp_path, [NOT_THE_USERS[kind]]))
    assert BEES in bare_app.search("bees", scope="turns")[0].text


@pytest.mark.parametrize(
    ("chat", "memories"), [(claude_ai(human(BEES)), 1), *((chat, 0) for chat in NOT_THE_USERS.values())]
)
def test_only_the_users_own_words_make_a_memory(bare_app, tmp_path, claude, chat, memories):
    bare_app.conversations.import_chats(write_json(tmp_path, [chat]))
    extracts(claude, "Keeps bees.", "keep bees")
    bare_app.asking.queue_distilling()
    bare_app.asking.do_queued_jobs(distil=True)
    assert len(bare_app.memories.recent()) == memories
