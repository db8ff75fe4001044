from tests.support.claude_server import Reply, text
from tests.support.window_driver import QUESTION


def test_the_view_follows_the_stream_only_at_the_bottom(ui, claude):
    transcript = ui.chat.transcript
    claude.default = lambda _: Reply([text("A line.\n\n" * 150 + "The end.")], pause=0.01)
    ui.ask(QUESTION)
    assert transcript.at_bottom()

    ui.root.geometry("900x500")
    ui.until(lambda: ui.root.winfo_height() == 500)
    ui.until(transcript.at_bottom)

    ui.send("Again")
    ui.until(lambda: ui.text().count("A line.") > 210)
    transcript.text.yview_scroll(-1, "pages")
    place = transcript.text.index("@0,0")
    ui.until(lambda: ui.text().count("recalled") == 2)
    assert transcript.text.index("@0,0") == place
