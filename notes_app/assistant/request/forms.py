"""Gets structured output (a "form") from the background model: a title, a summary, quotes or memories."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from notes_app.assistant.api.client import OnUsage, output_schema
from notes_app.assistant.api.failures import ApiFailure
from notes_app.assistant.api.metering import MeteredApi
from notes_app.assistant.request.budget import Budget
from notes_app.assistant.request.pictures import filled_in
from notes_app.conversations.attachments import Files
from notes_app.conversations.blocks import Block, Request, text_block
from notes_app.core.errors import NotesError, Remedy
from notes_app.core.progress import ignore
from notes_app.storage.settings import Settings

# The background model thinks first, so a small limit could end before any text.
MAX_TOKENS = 8000
# A model that is not held to the schema may put words around its JSON.
_JSON_OBJECT = re.compile(r"\{.*\}", re.DOTALL)
Form = TypeVar("Form", bound=BaseModel)


class BadForm(NotesError):
    """The server works, but this one reply was of no use."""

    def __init__(self, problem: str = "The background model's reply was incomplete.") -> None:
        super().__init__(problem)


class Declined(BadForm):
    """The model or the API's filter objects to the material, and would do so again."""


@dataclass(frozen=True)
class FormPictures:
    # The blocks are already laid out for a request.
    blocks: Sequence[Block]
    files: Files


@dataclass(frozen=True)
class Charge:
    """Where a call's cost is recorded, besides the month's total."""

    turn: int | None = None
    on_usage: OnUsage = ignore


TO_NO_TURN = Charge()


async def background_budget(api: MeteredApi, settings: Settings) -> Budget:
    endpoint = api.endpoint()
    return Budget.of(settings, await api.describe(endpoint, endpoint.background_model))


async def fill_form(
    api: MeteredApi,
    budget: Budget,
    form: type[Form],
    instructions: str,
    material: str,
    pictures: FormPictures | None = None,
    charge: Charge = TO_NO_TURN,
) -> Form:
    """A model that takes no pictures gets the material alone."""
    endpoint = api.endpoint()
    model = await api.describe(endpoint, endpoint.background_model)
    schema = await output_schema(form)
    request: Request = {
        "model": endpoint.background_model,
        "system": instructions,
        "messages": [{"role": "user", "content": material}],
    }
    if not model.takes_pictures:
        pictures = None
    if pictures:
        request["messages"][0]["content"] = [text_block(material), *pictures.blocks]
    output_config: dict[str, object] = {}
    if effort := model.nearest_effort("low"):
        output_config["effort"] = effort
    if model.takes_schema:
        output_config["format"] = {"type": "json_schema", "schema": schema}
    else:
        request["system"] += f"\nReply with one JSON object of this schema and nothing else:\n{json.dumps(schema)}"
    if output_config:
        request["output_config"] = output_config
    request["max_tokens"] = min(MAX_TOKENS, model.reply_tokens, budget.reply_to(request))
    if pictures:
        request = filled_in(request, pictures.files)
    try:
        response = await api.send(endpoint, request, turn=charge.turn, on_usage=charge.on_usage)
    except ApiFailure as failure:
        if failure.remedy is Remedy.REWORD:
            raise Declined(f"{failure.cause}.") from None
        raise
    if response.stop_reason == "refusal":
        raise Declined("The background model declined.")
    match = _JSON_OBJECT.search(response.text)
    if not match or response.stop_reason != "end_turn":
        raise BadForm
    try:
        return form.model_validate_json(match[0])
    except ValidationError:
        raise BadForm from None
