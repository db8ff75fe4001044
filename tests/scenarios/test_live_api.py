import os

import pytest

from tests.support.apps import only_conversation


@pytest.mark.live
@pytest.mark.skipif(not os.environ.get("ANTHROPIC_API_KEY"), reason="needs ANTHROPIC_API_KEY")
def test_the_live_api(app):
    turn = app.ask("Read kitchen.md with read_note, and tell me which worktop we chose.")
    assert turn.tool_uses and "kitchen.md" in [citation.hit.path for citation in turn.citations]
    assert app.ask("Remember that I like oak.", only_conversation(app)).state == "done"
    app.asking.do_queued_jobs()
    assert app.memories.recent() and app.asking.queued_jobs() == 0
