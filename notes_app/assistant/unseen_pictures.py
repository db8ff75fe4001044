"""What the user is told when the model takes no pictures."""

from notes_app.assistant.turn_record import TurnRecord
from notes_app.conversations.pictures import is_picture_block
from notes_app.core.errors import NotesError, Remedy


def word_on_unseen_pictures(record: TurnRecord) -> str:
    """A notice, if any are left out. It raises if the question is about a picture, and would be answered blind."""
    turn = record.turn()
    wanted = [each for each in turn.attachments if each.source(turn.conversation) not in turn.omitted]
    if names := [each.name for each in wanted if each.pictures and not each.text]:
        raise NotesError(
            f"This model takes no pictures, so it cannot see {', '.join(names)}. "
            "Choose another in the settings and retry, or edit the question.",
            remedy=Remedy.OPEN_SETTINGS,
        )
    steps = [step for each in (*record.earlier().turns, turn) for step in each.steps]
    if any(is_picture_block(block) for step in steps for block in step.content):
        return "This model takes no pictures, so it is told only the names of those in this conversation."
    return ""
