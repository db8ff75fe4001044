"""Only the user's own words can make a memory, so the model has to quote them."""

from notes_app.core.words import words


def quotes(quote: str, text: str) -> bool:
    """Whether the quote stands in the text, case and punctuation aside."""
    wanted = " ".join(words(quote))
    return bool(wanted) and wanted in " ".join(words(text))
