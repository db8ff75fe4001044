"""The Changes view: what waits for the user, from any conversation or assistant, and what was done."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from notes_app.core.times import iso
from notes_app.proposals.change import NoteChange
from notes_app.proposals.change_store import KEPT_DAYS
from notes_app.ui.change_cards import ChangeAction, EditProposal, Reviewer, card, for_all
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog, Size, confirm
from notes_app.ui.dialogs.notes import ProposalEditor
from notes_app.ui.messages import CardsChanged, OpenConversation
from notes_app.ui.proposal_cards import Decide, decide, proposal_card
from notes_app.ui.richtext.lines import GAP, Line, Run, dotted, line, link, styled
from notes_app.ui.richtext.view import RichText
from notes_app.ui.toolkit.bindings import Debounce
from notes_app.ui.toolkit.menus import Item
from notes_app.ui.workbench import Workbench
from notes_app.workers.events import DataChanged, SettingsChanged

if TYPE_CHECKING:
    from notes_app.services.proposals import Waiting

DONE_PER_PAGE = 40
AFTER_RESIZE_MS = 50
NOTHING_WAITS = "Nothing is waiting. Ask for a change, such as “add oat milk to my shopping list”."
FORGETTING = (
    "The app's record of this change is erased, with its copies of the notes, so it can no longer be undone. "
    "Your notes stay as they are. Backups made earlier still hold it."
)


@dataclass(frozen=True)
class _ShowOlder:
    pass


@dataclass(frozen=True)
class _Forget:
    id: str


def setup(workbench: Workbench) -> None:
    dialog = workbench.add_dialog("Changes", lambda: ChangesDialog(workbench.context, workbench.reviewer))
    workbench.add_command("View", Item("Changes…", dialog.show, "Mod-Shift-H"))
    context = workbench.context

    def edit(event: EditProposal) -> None:
        read = partial(context.app.changes.proposed_text, event.id, event.path)
        context.pump.call(context.root, read, partial(ProposalEditor, context, event.id, event.path))

    context.pump.on(EditProposal, context.root, edit)


class ChangesDialog(Dialog):
    def __init__(self, context: Context, reviewer: Reviewer) -> None:
        super().__init__(context, "Changes", Size(780, 620))
        self._changes: list[NoteChange] = []
        # The proposals that have no conversation to be shown in.
        self._proposals: list[Waiting] = []
        self._done_shown = DONE_PER_PAGE
        self._reviewer = reviewer
        self.view = RichText(self.body, context.theme, self._act, margin=2)
        self.view.pack(fill="both", expand=True)
        self.button("Close", self.destroy)
        context.pump.on(DataChanged, self, lambda _: self._load())
        context.pump.on(SettingsChanged, self, lambda _: self._load())
        context.pump.on(CardsChanged, self, lambda _: self._draw())
        self.view.bind("<Configure>", Debounce(self, AFTER_RESIZE_MS, self._draw))
        self._load()
        self.present(focus=self.view.text)

    def _load(self) -> None:
        def load() -> "tuple[list[NoteChange], list[Waiting]]":
            app = self.context.app
            return app.changes.listed(everything=True), app.proposals.waiting("", changes=False)

        def arrived(loaded: "tuple[list[NoteChange], list[Waiting]]") -> None:
            self._changes, self._proposals = loaded
            self._draw()

        self.context.pump.call(self, load, arrived)

    def _act(self, action: ChangeAction | Decide | OpenConversation | _ShowOlder | _Forget) -> None:
        if isinstance(action, OpenConversation):
            self.context.pump.post(action)
            self.destroy()
        elif isinstance(action, Decide):
            decide(self.context, action, self.context.background.turns.start_turn)
        elif isinstance(action, _ShowOlder):
            self._done_shown += DONE_PER_PAGE
            self._draw()
        elif isinstance(action, _Forget):
            confirm(self.context, "Forget this change", FORGETTING, "Forget", lambda: self._forget(action.id))
        else:
            self._reviewer.act(action)

    def _forget(self, id_: str) -> None:
        app = self.context.app
        self.context.perform(lambda: app.changes.forget(id_), asker=self)

    def _draw(self) -> None:
        waiting = [change for change in self._changes if change.is_waiting]
        done = [change for change in self._changes if not change.is_waiting]
        lines = [line("Waiting", tags="h3"), GAP, *self._cards(waiting), *for_all(waiting)]
        lines += [each for proposal in self._proposals for each in proposal_card(proposal)]
        if not waiting and not self._proposals:
            lines += [line(NOTHING_WAITS, tags="ui muted"), GAP]
        if done:
            kept = styled(f"   Kept for {KEPT_DAYS} days", "small muted")
            lines += [GAP, line(styled("Done", "h3"), kept), GAP, *self._cards(done[: self._done_shown])]
        if len(done) > self._done_shown:
            lines.append(line(link("Show older changes", _ShowOlder()), tags="small centre padded"))
        self.view.show(lines)

    def _cards(self, changes: list[NoteChange]) -> list[Line]:
        room = self.view.room()
        cards = (card(change, self._reviewer.state_of(change.id), room, _facts(change)) for change in changes)
        return [each for lines in cards for each in lines]


def _facts(change: NoteChange) -> list[Run]:
    when = datetime.fromisoformat(iso(change.decided or change.created))
    origin = change.origin
    facts = [styled(dotted(origin.author, f"{when.day} {when:%B}, {when:%H:%M}"), "muted")]
    if origin.conversation:
        facts.append(link("Conversation", OpenConversation(origin.conversation, origin.turn)))
    if not change.is_waiting:
        facts.append(link("Forget…", _Forget(change.id)))
    return facts
