"""The background model's part in a reading of all notes, for the stand-in server."""

import json

from tests.support.claude_replies import blank_form, cite, text
from tests.support.claude_rules import search_results


def notes_sent(request):
    """Those of one batch. Nothing for any other form."""
    material = request["messages"][0]["content"]
    return json.loads(material)["notes"] if "look_for" in request["system"] else []


def paths_sent(server):
    return [note["path"] for form in server.forms for note in notes_sent(form)]


def quoting(word):
    """A model that quotes each line with the word in it."""

    def fill(request):
        if not (notes := notes_sent(request)):
            return blank_form(request)
        lines = [(note["number"], line) for note in notes for line in note["text"].split("\n")]
        return {"quotes": [{"number": number, "quote": line} for number, line in lines if word in line]}

    return fill


def citing_every(word):
    """A chat model that cites each paragraph with the word in it."""

    def answer(request):
        found = [block["text"] for result in search_results(request) for block in result["content"]]
        return [text("Found:"), *(cite(request, "\n- one", each) for each in found if word in each)]

    return answer
