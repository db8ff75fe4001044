"""Steps as rows of the `messages` table. This is the only place where their JSON is read and written."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any, assert_never

from notes_app.conversations.attachments import Attachment, StoredPicture
from notes_app.conversations.blocks import text_block
from notes_app.conversations.read_all import ReadAllOutcome, Unread
from notes_app.conversations.steps import Aside, Citation, Question, Reply, Signature, Step, ToolResults, ToolUse
from notes_app.core.hits import NO_FILTERS, Filters, Hit
from notes_app.core.query_result import QueryResult
from notes_app.core.sources import Source
from notes_app.core.text import well_formed

Json = dict[str, Any]


def write_sources(sources: Iterable[Source]) -> str:
    return json.dumps(_sources_json(sorted(sources)))


def read_sources(stored: str) -> frozenset[Source]:
    return frozenset(_sources(json.loads(stored)))


def columns_of(step: Step) -> Json:
    """The columns that depend on what the step says, and not on where it stands."""
    match step:
        case Question():
            kind = "question"
            record = _question_record(step)
        case Reply():
            kind = "tool_calls" if step.calls_tools else "answer"
            record = _reply_record(step)
        case ToolResults():
            kind = "tool_results"
            record = {"tool_uses": [_use_json(use) for use in step.uses]}
            if step.condensed:
                record["condensed"] = step.condensed
        case _:
            assert_never(step)
    return {
        "role": step.role,
        "kind": kind,
        "content": json.dumps(step.content),
        "text": well_formed(step.text),
        "record": json.dumps(record),
        "sources": write_sources(step.sources),
        "name": step.name,
    }


@lru_cache(maxsize=128)
def step_from(row: sqlite3.Row) -> Step:
    """A turn loads the same steps a dozen times. Equal rows share one step, so its blocks must never be altered."""
    record = json.loads(row["record"])
    common: Json = {
        "id": row["id"],
        # An imported message is plain text, which is not stored twice.
        "content": json.loads(row["content"]) or [text_block(row["text"])],
        "text": row["text"],
        "time": row["time"],
        "name": row["name"],
        "hidden": bool(row["hidden"]),
        "sources": read_sources(row["sources"]),
    }
    if row["kind"] == "question":
        return Question(
            **common,
            recalled=_hits(record["recalled"]) if "recalled" in record else None,
            asides=tuple(map(_aside, record.get("asides", ()))),
            scope=_sources(record.get("scope", ())),
            inherited_scope=_sources(record.get("inherited_scope", ())),
            unscoped=frozenset(_sources(record.get("unscoped", ()))),
            topic=record.get("topic"),
            folder_location=record.get("folder"),
            omitted=frozenset(_sources(record.get("omitted", ()))),
            attachments=tuple(map(_attachment, record.get("attachments", ()))),
            filters=Filters(**record.get("filters", {})),
            look_for=record.get("look_for", ""),
            opens=record.get("opens", ""),
            refreshes=record.get("refreshes", 0),
            is_unattended=record.get("is_unattended", False),
            reading=_read_all_outcome(record["reading"]) if "reading" in record else None,
            looking_at=Hit.from_json(record["looking_at"]) if "looking_at" in record else None,
        )
    if row["kind"] == "tool_results":
        return ToolResults(**common, uses=tuple(map(_use, record["tool_uses"])), condensed=record.get("condensed", ""))
    return Reply(
        **common,
        calls_tools=row["kind"] == "tool_calls",
        model=record.get("model", ""),
        citations=tuple(map(_citation, record.get("citations", ()))),
        doubtful=record.get("doubtful", False),
        signature=Signature(record["prefix"], record["signed_from"]) if "signed_from" in record else None,
    )


def _question_record(question: Question) -> Json:
    record: Json = {}
    if question.recalled is not None:
        record["recalled"] = [hit.to_json() for hit in question.recalled]
        record["topic"] = question.topic
        record["folder"] = question.folder_location
    if question.asides:
        record["asides"] = [vars(aside) | {"named": _sources_json(aside.named)} for aside in question.asides]
    if question.scope:
        record["scope"] = _sources_json(question.scope)
        record["inherited_scope"] = _sources_json(question.inherited_scope)
    if question.unscoped:
        record["unscoped"] = _sources_json(sorted(question.unscoped))
    if question.omitted:
        record["omitted"] = _sources_json(sorted(question.omitted))
    if question.attachments:
        record["attachments"] = [asdict(attachment) for attachment in question.attachments]
    if question.filters != NO_FILTERS:
        record["filters"] = asdict(question.filters)
    if question.look_for:
        record["look_for"] = question.look_for
    if question.opens:
        record["opens"] = question.opens
    if question.refreshes:
        record |= {"refreshes": question.refreshes, "is_unattended": question.is_unattended}
    if question.looking_at:
        record["looking_at"] = question.looking_at.to_json()
    if question.reading:
        record["reading"] = asdict(question.reading)
    return record


def _read_all_outcome(values: Json) -> ReadAllOutcome:
    unread = tuple(Unread(Source(**file["source"]), file["why"]) for file in values["unread"])
    return replace(ReadAllOutcome(**values), unread=unread)


def read_attachments(stored: str) -> list[Attachment]:
    return [_attachment(values) for values in json.loads(stored)]


def _attachment(values: Json) -> Attachment:
    pictures = tuple(StoredPicture(**picture) for picture in values["pictures"])
    return replace(Attachment(**values), pictures=pictures)


def _aside(values: Json) -> Aside:
    return Aside(values["kind"], values["text"], _sources(values["named"]), values["shown"])


def _reply_record(reply: Reply) -> Json:
    record: Json = {}
    if reply.model:
        record["model"] = reply.model
    if reply.citations:
        record["citations"] = [_citation_json(citation) for citation in reply.citations]
    if reply.doubtful:
        record["doubtful"] = True
    if reply.signature:
        record["prefix"] = reply.signature.prefix
        record["signed_from"] = reply.signature.signed_from
    return record


def _citation_json(citation: Citation) -> Json:
    return {"hit": citation.hit.to_json(), "lines": citation.lines, "quote": citation.quote, "block": citation.block}


def _citation(values: Json) -> Citation:
    return Citation(Hit.from_json(values["hit"]), tuple(values["lines"]), values["quote"], values["block"])


def _use_json(use: ToolUse) -> Json:
    looked_at = {"looked_at": use.looked_at.to_json()} if use.looked_at else {}
    return {
        "name": use.name,
        "summary": use.summary,
        "hits": [hit.to_json() for hit in use.hits],
        "named": _sources_json(use.named),
        "failed": use.failed,
        **looked_at,
        **({"result": use.result.to_json()} if use.result else {}),
    }


def _use(values: Json) -> ToolUse:
    return ToolUse(
        values["name"],
        values["summary"],
        _hits(values["hits"]),
        _sources(values["named"]),
        values["failed"],
        looked_at=Hit.from_json(values["looked_at"]) if "looked_at" in values else None,
        result=QueryResult.from_json(values["result"]) if "result" in values else None,
    )


def _hits(values: Iterable[Json]) -> tuple[Hit, ...]:
    return tuple(map(Hit.from_json, values))


def _sources_json(sources: Iterable[Source]) -> list[dict[str, str]]:
    return [source.to_json() for source in sources]


def _sources(values: Iterable[Json]) -> tuple[Source, ...]:
    return tuple(Source(**source) for source in values)
