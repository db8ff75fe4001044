"""Machines that meet on a vector server."""

from notes_app.app import NotesApp

# The fixtures in tests/search/vectors/conftest.py.
SERVERS = ["chroma", "postgresql", "qdrant"]


class Machine:
    """Open only while it is used, since Qdrant's local mode admits one client."""

    def __init__(self, home, url):
        self.home = home
        with NotesApp(home) as app:
            app.settings.change(store=url)

    def do(self, work):
        with NotesApp(self.home) as app:
            app.memories.share()
            result = work(app)
            app.memories.share()
            return result

    def memories(self):
        return self.do(lambda app: {m.text: m.status for m in app.memories.recent(everything=True)})
