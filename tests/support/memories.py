"""Scripts the background model, so that a turn leaves a memory."""

import json

from tests.support.claude_server import blank_form


def extracts(claude, statement, user_words, decision="new", about=""):
    """`about` picks the existing memory that the statement refers to."""

    def fill(request):
        if "memories" not in (form := blank_form(request)):
            return form
        shown = json.loads(request["messages"][0]["content"])["existing_memories"]
        existing = next((id_ for id_, memory in shown.items() if about and about in memory), "")
        return {
            "memories": [{"text": statement, "user_words": user_words, "decision": decision, "existing_id": existing}]
        }

    claude.fill = fill


def tell(app, claude, message, *extraction):
    extracts(claude, *extraction)
    turn = app.ask(message)
    app.asking.do_queued_jobs()
    return turn
