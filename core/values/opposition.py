"""The opposition list: hashes of the e-mails, phones, domains and SIRENs that must not be collected again."""

import hashlib
import os
from pathlib import Path
from typing import Literal

# "company" is the ID of a row that was erased through its SIREN, so that a list without the SIREN skips it too.
Kind = Literal["email", "phone", "domain", "siren", "company"]
NATIONAL_DIGITS = 9  # how a phone number ends, whatever its prefix is written like


def _entry(kind: Kind, value: str) -> str:
    value = value[-NATIONAL_DIGITS:] if kind == "phone" else value.lower()
    return f"{kind}:{hashlib.sha256(f'{kind}:{value}'.encode(errors='replace')).hexdigest()}"


class Opposition:
    """Values are in normal form: phones without separators, nine-digit SIRENs, ASCII domains without `www.`."""

    def __init__(self, home: Path) -> None:
        self._path = home / "opposition.txt"
        self._entries = set(self._path.read_text().split()) if self._path.exists() else set()
        self.kinds = {entry.partition(":")[0] for entry in self._entries}

    def __bool__(self) -> bool:
        return bool(self._entries)

    def add(self, kind: Kind, value: str) -> None:
        if not self.bars(kind, value):
            self._entries.add(entry := _entry(kind, value))
            self.kinds.add(kind)
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a") as file:
                print(entry, file=file, flush=True)
                os.fsync(file.fileno())

    def bars(self, kind: Kind, value: str) -> bool:
        return kind in self.kinds and _entry(kind, value) in self._entries

    def bars_host(self, host: str) -> bool:
        """An opposed domain covers its subdomains."""
        labels = host.split(".") if "domain" in self.kinds else []
        return any(self.bars("domain", ".".join(labels[start:])) for start in range(len(labels) - 1))

    def bars_email(self, address: str) -> bool:
        """An opposed domain covers its mailboxes."""
        return self.bars("email", address) or self.bars_host(address.rpartition("@")[2])
