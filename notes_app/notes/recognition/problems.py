"""Why a picture or a scan that is whole may have no text. Indexes hold these words, so they must not change."""

NOT_RECOGNISED = "a picture or scan whose text has not been recognised"
NO_TEXT = "a picture or scan with no text in it"
ILLEGIBLE = "a picture or scan with text that is unclear, or in a script that the app does not read"


def why_closed(problem: str) -> str:
    """Follows the name of any file that the index has no text of."""
    if problem in (NOT_RECOGNISED, NO_TEXT, ILLEGIBLE):
        return f"{problem}; it can be looked at"
    return f"cannot be read: {problem}"
