"""The tools that read a web page and propose to keep it. Only the user's own words open an address."""

from dataclasses import replace

from pydantic import Field

from notes_app.assistant.attachments import StoredAttachment, attachments_in_use
from notes_app.assistant.context import TurnContext
from notes_app.assistant.intents import Ask
from notes_app.assistant.parts import Parts
from notes_app.assistant.tools.edit import propose
from notes_app.assistant.tools.note_paths import folder_and_path
from notes_app.assistant.tools.read import ReadNote, read_note
from notes_app.assistant.tools.tool import Arguments, Effect, ProposalKind, Tool, ToolOutput
from notes_app.assistant.web_pages import attach_to_question, clipping, fetch
from notes_app.core.errors import NotesError
from notes_app.core.web_addresses import problem_with, site_of, stands_in
from notes_app.formats.decoding import clean
from notes_app.proposals.proposal import Proposal

# Of a long page so much is sent at first, with its outline. Claude reads on where it needs to.
FIRST_PART_TOKENS = 15_000


class ReadPage(Arguments):
    """Read a web page, PDF or picture. Unless the user typed that exact address, they are asked first."""

    url: str


def read_page(context: TurnContext, given: ReadPage) -> ToolOutput:
    page = _page_at(context, given.url, may_be_old=False)
    if page is None:
        return _proposed(context, given.url)
    attachments = [*context.attachments, page]
    context = replace(context, attachments=attachments, tokens=min(context.tokens, FIRST_PART_TOKENS))
    output = read_note(context, ReadNote.model_validate({"path": page.source.label}))
    remark = f"Its main text, without menus and comments, is kept as {page.source.label} for read_note. {output.remark}"
    return replace(output, summary=f"Read {given.url}", remark=remark)


class ClipPage(ReadPage):
    """Propose to keep a web page as a note. The app adds its text and address."""

    summary: str = Field("", description="goes on top")
    to: str = Field("", description="a subfolder, only if the user names one")


def clip_page(context: TurnContext, given: ClipPage) -> ToolOutput:
    page = _page_at(context, given.url, may_be_old=True)
    if page is None:
        return _proposed(context, given.url)
    folder, place = folder_and_path(context, clean(given.to))
    draft = clipping(context, folder, place, page.attachment, page.note(), clean(given.summary))
    return propose(context, [draft], f"keeping the page as {draft.label}", named=(page.source,))


def _page_at(context: TurnContext, url: str, *, may_be_old: bool) -> StoredAttachment | None:
    """Returns None if the user has yet to agree. A page is fetched once in a turn, and afresh in a later one."""
    assert context.turn, "only the chat offers these tools"
    conversation = context.turn.conversation
    store = context.parts.store_of(conversation)
    of_this_turn = store.turn(conversation, context.turn.id).attachments
    for kept in reversed(attachments_in_use(store, conversation)):
        if kept.attachment.url == url and (may_be_old or kept.attachment in of_this_turn):
            return _wanted(context, kept)
    if not any(stands_in(url, question) for question in store.typed_questions(conversation)):
        return None
    page = fetch(context.parts, url, context.stopped)
    context.raise_if_stopped()
    return _wanted(context, attach_to_question(context.parts, context.turn, page))


def _wanted(context: TurnContext, page: StoredAttachment) -> StoredAttachment:
    if not context.wants(page.source):
        raise NotesError("The user has left that page out of this question.")
    return page


def _proposed(context: TurnContext, url: str) -> ToolOutput:
    if problem := problem_with(url):
        raise NotesError(f"It was not opened: {problem}.")
    if context.parts.placeholders.hidden(url) != url:
        raise NotesError("That address holds a key or a password, so it is opened only if the user types it.")
    summary = f"{url}\n(You did not type this address. {site_of(url)} will see all of it.)"
    remark = (
        "Not opened, since the user did not type that address. They are shown it, and if they agree you get the page "
        "with the question anew. For now, say what you know so far."
    )
    proposal = Proposal(_OPEN_PAGE.name, summary, {"url": url})
    return ToolOutput(f"Asked to open a page at {site_of(url)}", remark=remark, proposal=proposal)


def _ask_with_the_page(parts: Parts, proposal: Proposal) -> Ask:
    """The question stays the user's own words, so the address never counts as typed."""
    turn = parts.store_of(proposal.conversation).turn(proposal.conversation, proposal.turn)
    url = proposal.payload["url"]
    return Ask(turn.conversation, turn.opening_text, filters=turn.filters, omitted=turn.omitted, opens=url)


_OPEN_PAGE = ProposalKind("open_page", "Open this page?", "Open", _ask_with_the_page, "Do not open", lapses=True)
READ_PAGE = Tool(
    "read_page", ReadPage, Effect.READS | Effect.USES_THE_NETWORK, read_page, "Opening {url}", proposes=_OPEN_PAGE
)
CLIP_PAGE = Tool("clip_page", ClipPage, Effect.PROPOSES | Effect.USES_THE_NETWORK, clip_page, "Proposing to keep {url}")
