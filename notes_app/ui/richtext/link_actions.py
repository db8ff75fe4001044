"""What the links in rendered Markdown stand for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CopyCode:
    code: str


@dataclass(frozen=True)
class OpenUrl:
    url: str


@dataclass(frozen=True)
class OpenLinked:
    """A link to a note, by a name or a path. It may end in #heading."""

    target: str
