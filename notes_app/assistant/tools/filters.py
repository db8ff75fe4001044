"""The arguments by which several tools narrow what they look at."""

from pydantic import Field

from notes_app.assistant.tools.tool import Arguments
from notes_app.core.hits import Filters


class Dated(Arguments):
    after: str = Field("", description="YYYY-MM-DD, inclusive")
    before: str = Field("", description="YYYY-MM-DD, inclusive")

    def filters(self) -> Filters:
        """From whichever of the arguments are filters, a subclass's too."""
        return Filters(**{name: value for name, value in self if value and name in Filters.__dataclass_fields__})


class Filtered(Dated):
    tag: str = ""
    under: str = Field("", description="a subfolder")
