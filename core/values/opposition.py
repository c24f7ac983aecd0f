"""The opposition list: hashes of the e-mails, phones, domains and SIRENs that must not be collected again."""

import copy
import hashlib
import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Literal

# "row" is the ID of a row that was erased through its SIREN, so that a list without the SIREN skips it too.
# "company" is the same for the IDs that version 0.1 gave.
# A "site" is only ever set aside, and a "sharer" is another company that keeps it.
Kind = Literal["email", "phone", "domain", "siren", "row", "company", "site", "sharer"]
_ASIDE = "aside-"  # before the entry of a value that a forgotten company had, and that may yet be another's
NATIONAL_DIGITS = 9  # how a phone number ends, whatever its prefix is written like


def opposition_path(home: Path) -> Path:
    return home / "opposition.txt"


def _entry(kind: Kind, value: str) -> str:
    return f"{kind}:{hashlib.sha256(f'{kind}:{value}'.encode(errors='replace')).hexdigest()}"


def entry_for(kind: Kind, value: str) -> str:
    return _entry(kind, _compared(kind, value))


def among_set_aside(entries: Iterable[str]) -> set[str]:
    return {entry for entry in entries if entry.startswith(_ASIDE)}


def _compared(kind: Kind, value: str) -> str:
    return value[-NATIONAL_DIGITS:] if kind == "phone" else value.lower()


class Opposition:
    """Values are in normal form: phones without separators, nine-digit SIRENs, ASCII domains without `www.`."""

    def __init__(self, home: Path) -> None:
        self._path = opposition_path(home)
        self.entries = set(self._path.read_text().split()) if self._path.exists() else set()
        self.kinds = {entry.partition(":")[0] for entry in self.entries}
        self.recognised: set[tuple[Kind, str]] = set()  # the opposed values met so far, in clear and in memory only

    def __bool__(self) -> bool:
        return bool(self.entries)

    def add(self, kind: Kind, *values: str) -> None:
        self.add_entries(entry_for(kind, value) for value in values)
        for value in values:
            self.bars(kind, value)  # which recognises it

    def set_aside(self, kind: Kind, *values: str) -> set[str]:
        """Only `strict` bars them. Returns their entries."""
        self.add_entries(entries := {_ASIDE + entry_for(kind, value) for value in values})
        return entries

    @cached_property
    def strict(self) -> "Opposition":
        """The list as it applies to a row that may be a forgotten company's."""
        return self.counting(self.entries)

    def counting(self, entries: Iterable[str]) -> "Opposition":
        """A copy to read from, which also bars what these entries set aside."""
        wider = copy.copy(self)
        wider.entries = self.entries | {entry.removeprefix(_ASIDE) for entry in among_set_aside(entries)}
        wider.kinds = {entry.partition(":")[0] for entry in wider.entries}
        return wider

    def add_entries(self, entries: Iterable[str]) -> None:
        """Lines of another list."""
        if new := sorted(set(entries) - self.entries):
            self.entries.update(new)
            vars(self).pop("strict", None)
            self.kinds.update(entry.partition(":")[0] for entry in new)
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a") as file:
                print("", *new, sep="\n", file=file, flush=True)  # never glued to a line that a crash cut short
                os.fsync(file.fileno())

    def bars(self, kind: Kind, value: str) -> bool:
        if kind not in self.kinds or _entry(kind, value := _compared(kind, value)) not in self.entries:
            return False
        if kind in ("email", "phone", "domain", "siren"):
            self.recognised.add((kind, value))
        return True

    def bars_host(self, host: str) -> bool:
        """An opposed domain covers its subdomains."""
        labels = host.split(".") if "domain" in self.kinds else []
        return any(self.bars("domain", ".".join(labels[start:])) for start in range(len(labels) - 1))

    def bars_email(self, address: str) -> bool:
        """An opposed domain covers its mailboxes."""
        return self.bars("email", address) or self.bars_host(address.rpartition("@")[2])
