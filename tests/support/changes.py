"""A notes folder in which changes are proposed without Claude, and without a search model."""

from notes_app.assistant.context import TurnContext
from notes_app.assistant.tools.table import CHAT_TOOLS
from notes_app.assistant.tools.tool import run_tool
from notes_app.proposals.change import Origin, batch_of_turn
from notes_app.proposals.drafts import Drafts
from tests.support.apps import parts
from tests.support.files import write


class Desk:
    def __init__(self, app, folder):
        self.app = app
        self.folder = folder
        folder.mkdir(exist_ok=True)
        app.folders.choose_folder(folder)
        self.turn = 0
        self.next_turn()

    def next_turn(self, conversation=""):
        stores = parts(self.app)
        self.turn += 1
        self.drafts = Drafts(
            stores.changes,
            Origin("Claude", batch_of_turn(conversation, self.turn), conversation, self.turn),
            stores.writing_lock,
        )

    def has(self, files):
        write(self.folder, files)
        parts(self.app).upkeep.scan_to_the_end()

    def use(self, name, **arguments):
        stores = parts(self.app)
        context = TurnContext(stores, stores.settings.current, tokens=4000, drafts=self.drafts)
        return run_tool(CHAT_TOOLS, context, name, arguments)

    def propose(self, name, **arguments):
        """Returns the change that the call went into."""
        before = {change.id for change in self.drafts.changes()}
        result = self.use(name, **arguments)
        assert not result.use.failed, result.remark
        (change,) = [change for change in self.drafts.changes() if change.id not in before]
        return change

    def do(self, name, **arguments):
        return self.app.changes.apply(self.propose(name, **arguments).id)

    def apply_all(self):
        """Returns the problems."""
        return list(self.app.changes.apply_all({change.id: () for change in self.app.changes.listed()}).values())

    def refusal(self, name, **arguments):
        before = self.drafts.changes()
        result = self.use(name, **arguments)
        assert result.use.failed, result.remark
        assert self.drafts.changes() == before
        return result.remark

    def text(self, path):
        return (self.folder / path).read_bytes().decode()

    def files(self):
        return files_in(self.folder)


def files_in(folder):
    """With hidden files, and with each subfolder as None."""
    found = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    return {name: path.read_bytes() if path.is_file() else None for name, path in found.items()}
