"""What a reply shows of reading everything: the offer, a reading that was cut short, and what one covered."""

from notes_app.services.values import ReadingOffer, ReadingOutcome, Turn
from notes_app.ui.actions import AnswerFromWhatWasRead, BeginReading, FoldedPart, RetryLast, ToggleFold
from notes_app.ui.richtext.lines import GAP, Line, Run, boxed, button, clipped, line, link, spaced, styled

MAX_UNREAD_SHOWN = 500


def reading_lines(turn: Turn, unfolded: frozenset[FoldedPart], *, is_last: bool) -> list[Line]:
    lines = []
    if turn.reading:
        lines += _outcome(turn.id, turn.reading, is_unfolded=FoldedPart.NOT_READ in unfolded)
    if turn.offered_reading and is_last:
        lines += _offer(turn.offered_reading)
    if turn.is_still_reading and is_last:
        buttons = [*button("Answer from that", AnswerFromWhatWasRead()), *button("Resume", RetryLast(), main=True)]
        lines += _card("Reading everything", buttons, ["What was read so far is kept, and is not paid for again."])
    return lines


def _offer(offer: ReadingOffer) -> list[Line]:
    texts = [f"To look for: {clipped(offer.look_for, 600)}", str(offer)]
    return _card("Read everything?", button("Start reading", BeginReading(), main=True), texts)


def _card(title: str, buttons: list[Run], texts: list[str]) -> list[Line]:
    heading = line(styled(title, "ui_bold"), "\t", *buttons, tags="card ends ui tight")
    return [*boxed("card", [heading, *(line(text, tags="card ui padded") for text in texts)]), GAP]


def _outcome(turn_id: int, reading: ReadingOutcome, *, is_unfolded: bool) -> list[Line]:
    runs = [styled(str(reading), "muted")]
    if reading.unread:
        label = f"{'▾' if is_unfolded else '▸'} {len(reading.unread):,} not read"
        runs.append(link(label, ToggleFold(turn_id, FoldedPart.NOT_READ)))
    lines = [line(*spaced(runs), tags="small")]
    if is_unfolded:
        shown = reading.unread[:MAX_UNREAD_SHOWN]
        lines += [line(file.source.label, styled(f": {file.why}", "muted"), tags="small indent1") for file in shown]
        if len(reading.unread) > len(shown):
            lines.append(line(f"and {len(reading.unread) - len(shown):,} more", tags="small indent1 muted"))
    return [*lines, GAP]
