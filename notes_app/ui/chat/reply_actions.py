"""What can be done with a reply: opening its sources, copying it, saving it, and seeing what was sent."""

import json
from typing import assert_never

from notes_app.core.hits import Hit
from notes_app.services.conversations import PageOfTurns, TurnDetails
from notes_app.ui.actions import (
    CopyReply,
    ExcludeNote,
    ExportResult,
    KeepAnswer,
    OpenAttachment,
    OpenCitation,
    OpenMemory,
    OpenRecalled,
    OpenRows,
    ReplyAction,
    SaveAsNote,
    ShowRequest,
    ShowSummary,
)
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import show_text
from notes_app.ui.dialogs.save_note import save_as_note
from notes_app.ui.dialogs.withholding import confirm_exclusion, confirm_forgetting
from notes_app.ui.messages import OpenSettings, OpenSource, ShowRows
from notes_app.ui.proposal_cards import AskToForget
from notes_app.ui.results.card import export
from notes_app.ui.richtext.lines import CopyCode, OpenLinked, OpenUrl
from notes_app.ui.richtext.markdown import as_html
from notes_app.ui.toolkit import clipboard

NO_REQUEST = "No request is kept for this reply: none was sent, or it held something that has been forgotten since."


def use_reply(context: Context, conversation: str, page: PageOfTurns, action: ReplyAction) -> None:
    match action:
        case OpenCitation(turn_id, position):
            turn = _find(page, turn_id).turn
            context.pump.post(OpenSource.of_turn(turn, turn.citations[position].passage))
        case OpenRecalled(turn_id, position):
            turn = _find(page, turn_id).turn
            context.pump.post(OpenSource.of_turn(turn, turn.recalled[position]))
        case OpenRows(turn_id, result_id, row, column):
            context.pump.post(ShowRows(_find(page, turn_id).turn, result_id, row, column))
        case ExportResult(turn_id, result_id, form):
            export(context, next(each for each in _find(page, turn_id).turn.results if each.id == result_id), form)
        case OpenAttachment(turn_id, position):
            attachment = _find(page, turn_id).turn.attachments[position]
            context.pump.post(OpenSource(Hit.top_of(attachment.source(conversation))))
        case OpenMemory(memory_id):
            context.pump.post(OpenSource(Hit("memory", "", id=memory_id)))
        case AskToForget(memory_id):
            context.pump.call(
                context.root,
                lambda: context.app.memories.details(memory_id),
                lambda details: confirm_forgetting(context, details.memory, details.source),
                slow=True,
            )
        case OpenUrl(url):
            context.open_url(url)
        case OpenLinked(target):
            context.open_linked(target)
        case CopyCode(code):
            context.copy(code)
        case CopyReply(turn_id):
            turn = _find(page, turn_id).turn
            text = turn.answer or turn.partial
            context.copy(text)
            clipboard.add_html(context.pump, context.root, text, as_html(text))
        case SaveAsNote(turn_id):
            save_as_note(context, conversation, turn_id)
        case KeepAnswer(turn_id):
            context.perform(
                lambda: context.app.answers.keep(conversation, turn_id), "Kept, under Today and in the sidebar"
            )
        case ShowSummary(turn_id):
            show_text(context, "Summary sent in place of earlier messages", _find(page, turn_id).summary)
        case ShowRequest(turn_id):
            _show_request(context, conversation, turn_id)
        case ExcludeNote(source):
            confirm_exclusion(context, source)
        case OpenSettings():
            context.pump.post(action)
        case _:
            assert_never(action)


def _find(page: PageOfTurns, turn_id: int) -> TurnDetails:
    return next(item for item in page.shown if item.turn.id == turn_id)


def _show_request(context: Context, conversation: str, turn_id: int) -> None:
    def read() -> str:
        request = context.app.conversations.sent_request(conversation, turn_id, with_pictures=False)
        if not request:
            return NO_REQUEST
        return json.dumps(request, indent=2, ensure_ascii=False)

    def show(text: str) -> None:
        show_text(context, "The last request of this reply", text, monospace=True)

    context.pump.call(context.root, read, show)
