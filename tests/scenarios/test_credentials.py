"""Credentials reach a model only as placeholders, by every path, and the user still gets the real values."""

import json
import re

import pytest

from notes_app.app import NotesApp
from notes_app.assistant.events import Streamed
from notes_app.conversations.turns import new_conversation_id
from notes_app.core.credentials import PLACEHOLDER
from tests.core.test_credentials import KEY_LINES, PRIVATE_KEY, TAIL
from tests.support.apps import asked, parts
from tests.support.claude_server import blank_form, call, cite, text
from tests.support.commands import with_mcp
from tests.support.files import write
from tests.support.reading import citing_every, quoting

API_KEY = "sk-ant-api03-" + TAIL
AWKWARD = 'a"b\\c9xyz'
SERVER = (
    f"# Server\n\nThe wifi password: sunshine\n\nSet up with {API_KEY}.\n\n{PRIVATE_KEY}\n\nroot password: {AWKWARD}\n"
)
LOGINS = "site,user,password\n" + "".join(f"site{n}.example,ana,plain{'abcdefghij'[n % 10] * 3}\n" for n in range(200))
SECRETS = ["sunshine", API_KEY, *KEY_LINES, "c9xyz", "plainddd"]


@pytest.fixture
def sent(desk, claude):
    """Checks at the end that nothing went out."""
    desk.has({"server.md": SERVER, "logins.csv": LOGINS})
    yield
    everything = json.dumps([claude.requests, claude.forms])
    assert PLACEHOLDER.search(everything)
    assert [secret for secret in SECRETS if secret in everything] == []


def wifi_placeholder(request):
    return re.findall(f"wifi password: ({PLACEHOLDER.pattern})", json.dumps(request))[-1]


def ask_for_the_password(app, claude, **options):
    claude.will(
        [call("read_note", path="server.md")],
        lambda request: [cite(request, f"It is {wifi_placeholder(request)}.", "wifi password")],
    )
    return app.ask("What is the wifi password?", **options)


def test_the_answer_streams_and_cites_the_real_value(desk, claude, sent):
    events = []
    turn = ask_for_the_password(desk.app, claude, on_event=events.append)

    assert turn.answer == "".join(each.text for each in events if isinstance(each, Streamed)) == "It is sunshine."
    assert [citation.quote for citation in turn.replies[-1].citations] == ["The wifi password: sunshine"]
    assert "sunshine" not in json.dumps(desk.app.conversations.sent_request(turn.conversation, turn.id))


def test_a_reply_that_has_the_value_without_its_label_is_hidden_after_a_restart(desk, claude, sent):
    turn = ask_for_the_password(desk.app, claude)
    desk.has({"server.md": "Gone."})

    with NotesApp(may_own_chroma=False) as app:
        assert app.ask("Thanks", turn.conversation).state == "done"
        claude.will([call("search_memory", query="wifi password It is")], [text("Found.")])
        app.ask("What did you tell me?")
        app.asking.do_queued_jobs()
    assert "It is SECRET-" in claude.last_sent()


def test_a_line_or_a_part_that_lacks_the_label_is_hidden(desk, claude, sent):
    calls = [
        call("find_text", text="site153."),
        call("read_note", path="logins.csv", start_line=100),
        call("read_note", path="server.md", start_line=9, end_line=10),
        call("list_notes"),
    ]
    claude.will(calls, [text("Done.")])
    desk.app.ask("How did I set up the server?")

    assert "site153.example,ana,SECRET-" in claude.last_sent()


def test_a_reading_still_finds_and_cites_its_lines(desk, claude, sent):
    claude.fill = quoting("password: ")
    claude.will(citing_every("password: "))
    turn = desk.app.asking.ask("List my passwords", None, lambda _: None, read_all=True)

    assert [each.quote for each in turn.replies[-1].citations] == [
        "The wifi password: sunshine",
        f"root password: {AWKWARD}",
    ]


def test_an_attachment_is_hidden(desk, claude, sent, tmp_path):
    desk.app.notes.exclude("*.md")
    desk.app.ask("What is this?", attach=[write(tmp_path, {"setup.txt": SERVER}) / "setup.txt"])

    assert "wifi password: SECRET-" in claude.last_sent()


def test_the_users_own_words_are_hidden_from_background_jobs_and_remembered_in_full(desk, claude, sent):
    def extract(request):
        form = blank_form(request)
        if "memories" not in form:
            return form
        said = json.loads(request["messages"][0]["content"])["messages"][-1]["text"]
        return {"memories": [{"text": said, "user_words": said, "decision": "new", "existing_id": ""}]}

    claude.fill = extract
    desk.app.ask(f"My router password is {AWKWARD}")
    desk.app.asking.do_queued_jobs()

    assert [memory.text for memory in desk.app.memories.recent()] == [f"My router password is {AWKWARD}"]


def test_a_proposal_has_the_real_value_and_no_placeholder_is_written(desk, claude, sent):
    def propose(request):
        placeholder = wifi_placeholder(request)
        return [
            call("edit_note", path="server.md", old_text=f": {placeholder}", new_text=f": {placeholder} (guests)"),
            call("create_note", path="guests.md", text=f"Use {placeholder}"),
            call("create_note", path="other.md", text="Use SECRET-0a1b2c3d"),
        ]

    claude.will([call("read_note", path="server.md")], propose, [call("read_note", path="guests.md")], [text("Done.")])
    desk.app.ask("Make a note for guests")

    assert desk.apply_all() == []
    assert desk.text("server.md") == SERVER.replace("sunshine", "sunshine (guests)")
    assert desk.text("guests.md") == "Use sunshine"
    assert "other.md" not in desk.files()


def test_another_assistant_gets_placeholders_and_can_propose_with_them(desk):
    desk.has({"server.md": SERVER})

    async def work(use, _tools):
        note = await use("read_note", path="server.md")
        refusal = await use("edit_note", path="server.md", old_text="The wifi password: sunny", new_text="x")
        await use("create_note", path="guests.md", text=f"Use {wifi_placeholder(note)}")
        results = note + refusal + await use("read_note", path="guests.md")
        assert [secret for secret in SECRETS if secret in results] == []

    with_mcp(work, "--propose")
    desk.apply_all()

    assert desk.text("guests.md") == "Use sunshine"


def test_the_setting_switches_it_off(desk, claude):
    desk.has({"server.md": SERVER})
    desk.app.settings.change_from_text("hide_credentials", "false")
    claude.will([call("read_note", path="server.md")], [text("Done.")])
    desk.app.ask("What is the wifi password?")

    assert "password: sunshine" in claude.last_sent()


def test_a_private_conversation_hides_them_and_leaves_no_fingerprint(desk, claude, sent):
    conversation = new_conversation_id(private=True)
    claude.will([call("read_note", path="server.md")], lambda request: [text(f"It is {wifi_placeholder(request)}.")])
    assert asked(desk.app, conversation, "What is the wifi password?").answer == "It is sunshine."
    asked(desk.app, conversation, "Thanks")

    assert parts(desk.app).database.value("SELECT count(*) FROM credentials") == 0


def test_a_restore_does_not_switch_it_off(desk, tmp_path):
    desk.app.settings.change(hide_credentials=False)
    desk.app.backups.back_up(tmp_path / "backup.zip")
    desk.app.settings.change(hide_credentials=True)
    desk.app.backups.restore(tmp_path / "backup.zip")

    assert desk.app.settings.read().hide_credentials
