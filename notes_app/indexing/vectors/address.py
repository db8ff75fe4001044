"""The address of a vector server."""

import base64
import os
import re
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
# The keys are the product and whether TLS is used. Qdrant does TLS on its one port; Chroma has a web server in front.
_DEFAULT_PORTS = {("chroma", False): 8000, ("chroma", True): 443, ("qdrant", False): 6333, ("qdrant", True): 6333}
_SLASH_BEFORE_DRIVE = re.compile(r"^/(?=[A-Za-z]:)")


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
    # The file of a private certificate to trust, or empty.
    certificate: str

    @classmethod
    def parse(cls, url: str) -> "Address":
        try:
            parts = urlsplit(url.strip())
            product = _PRODUCTS[parts.scheme]
            port = parts.port
            # Qdrant's local mode and PostgreSQL's socket have a path and no host.
            is_local = product != "chroma" and bool(parts.path)
            if not parts.hostname and not is_local:
                raise ValueError
        except (KeyError, ValueError):
            raise NotesError(
                "The store's address must look like chroma://host:port, qdrant://host:port or postgresql://host/database."
            ) from None
        return cls(
            url=url.strip(),
            product=product,
            host=parts.hostname or "",
            port=port,
            path=unquote(parts.path),
            secure=parts.scheme in ("chromas", "qdrants"),
            user=unquote(parts.username or ""),
            password=unquote(parts.password or ""),
            certificate=parse_qs(parts.query).get("ca", [""])[0],
        )

    @property
    def label(self) -> str:
        """The address without its credentials, which is safe to show."""
        port = f":{self.port}" if self.port else ""
        return f"{self.product}://{self.host}{port}{self.path}"

    @property
    def folder(self) -> str:
        """The folder of Qdrant's local mode. As in a file's URL, qdrant:///C:/vectors names C:/vectors."""
        return _SLASH_BEFORE_DRIVE.sub("", self.path) if os.name == "nt" else self.path

    @property
    def http_port(self) -> int:
        return self.port or _DEFAULT_PORTS[self.product, self.secure]

    @property
    def http_url(self) -> str:
        """The URL of a Chroma or Qdrant server, without credentials."""
        scheme = "https" if self.secure else "http"
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{scheme}://{host}:{self.http_port}{self.path.rstrip('/')}"

    @property
    def token(self) -> str:
        """In TOKEN@host, the token stands where a user's name would."""
        return self.password or self.user

    @property
    def authorization(self) -> str:
        if self.user and self.password:
            return "Basic " + base64.b64encode(f"{self.user}:{self.password}".encode()).decode()
        return f"Bearer {self.token}" if self.token else ""


def is_address(url: str) -> bool:
    try:
        Address.parse(url)
    except NotesError:
        return False
    return True
