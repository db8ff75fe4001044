"""The address of a vector server."""

import base64
from dataclasses import dataclass, field
from typing import ClassVar
from urllib.parse import parse_qs, unquote, urlsplit

from notes_app.core.errors import NotesError

_PRODUCTS = {
    "chroma": "chroma",
    "chromas": "chroma",
    "qdrant": "qdrant",
    "qdrants": "qdrant",
    "postgres": "postgresql",
    "postgresql": "postgresql",
}


@dataclass(frozen=True)
class Address:
    TIMEOUT_SECONDS: ClassVar[int] = 15

    url: str = field(repr=False)
    product: str
    host: str
    port: int | None
    path: str
    secure: bool
    user: str = field(repr=False)
    password: str = field(repr=False)
    certificate: str

    @classmethod
    def parse(cls, url: str) -> "Address":
        try:
            parts = urlsplit(url.strip())
            product, port = _PRODUCTS[parts.scheme], parts.port
            if not parts.hostname and (product == "chroma" or not parts.path):
                raise ValueError
        except (KeyError, ValueError):
            raise NotesError(
                "The store's address must look like chroma://host:port, qdrant://host:port or postgresql://host/database."
            ) from None
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        certificate = parse_qs(parts.query).get("ca", [""])[0]
        secure = parts.scheme in ("chromas", "qdrants")
        return cls(
            url.strip(), product, parts.hostname or "", port, unquote(parts.path), secure, user, password, certificate
        )

    @property
    def label(self) -> str:
        """Safe to show: no credentials."""
        return f"{self.product}://{self.host}{f':{self.port}' if self.port else ''}{self.path}"

    @property
    def token(self) -> str:
        return self.password or self.user

    @property
    def authorization(self) -> str:
        if self.user and self.password:
            return "Basic " + base64.b64encode(f"{self.user}:{self.password}".encode()).decode()
        return f"Bearer {self.token}" if self.token else ""
