"""What the commands that withhold something say before and after they do."""

from typing import Annotated

import typer

from notes_app.cli.output import result, warn
from notes_app.services.withholding import Reach

DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what it would withhold, and change nothing.")]


def announce(reach: Reach, *, dry_run: bool, as_json: bool) -> None:
    """A dry run ends here. No command asks for confirmation, since scripts run them too."""
    if dry_run:
        result(as_json, reach.to_json(), [str(reach), *offer_lines(reach), "Nothing was changed."])
        raise typer.Exit
    if reach.replies:
        warn(str(reach))


def offer_lines(reach: Reach) -> list[str]:
    if not reach.memories:
        return []
    return [
        "These memories may repeat what is withheld, and are kept. To forget one: notes-app memory forget ID",
        *(f"  {memory.id}  {memory.text}" for memory in reach.memories),
    ]
