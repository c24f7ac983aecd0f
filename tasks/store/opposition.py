"""The opposition list: hashes of the e-mails, phones, domains and SIRENs that must not be collected again."""

import hashlib
from pathlib import Path
from typing import Literal

Kind = Literal["email", "phone", "domain", "siren"]


def _digest(kind: Kind, value: str) -> str:
    return hashlib.sha256(f"{kind}:{value.lower()}".encode()).hexdigest()


class Opposition:
    """Values are in normal form: E.164 phones, nine-digit SIRENs, ASCII domains without `www.`."""

    def __init__(self, home: Path) -> None:
        self._path = home / "opposition.txt"
        self._digests = set(self._path.read_text().split()) if self._path.exists() else set()

    def __bool__(self) -> bool:
        return bool(self._digests)

    def add(self, kind: Kind, value: str) -> None:
        if not self.bars(kind, value):
            self._digests.add(digest := _digest(kind, value))
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a") as file:
                file.write(f"{digest}\n")

    def bars(self, kind: Kind, value: str) -> bool:
        return _digest(kind, value) in self._digests

    def bars_host(self, host: str) -> bool:
        """An opposed domain covers its subdomains."""
        labels = host.split(".") if self else []
        return any(self.bars("domain", ".".join(labels[start:])) for start in range(len(labels) - 1))
