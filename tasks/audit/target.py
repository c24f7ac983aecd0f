"""What is to be audited, checked before anything slow is loaded or any name is looked up."""

from pathlib import Path

from ...core.disk.files import check_writable
from ...core.values.urls import site_url
from ...core.web.guard import names_this_machine
from ...schemas.errors import InputError


def audited_url(typed: str) -> str:
    """In normal form, so without any credentials that were typed in it."""
    # People type an IPv6 address without its brackets.
    if names_this_machine(typed) or names_this_machine(f"[{typed.strip()}]"):
        raise InputError("That address names this machine, which siteproof refuses to audit.")
    if (url := site_url(typed)) is None:
        raise InputError("That is not a web address. Give one such as https://example.fr, or a list's file.")
    return url


def check_brief_path(brief: Path, source: Path | None) -> None:
    if source and brief.resolve() == source.resolve():
        raise InputError(f"The brief would replace {source}, which it is made from.")
    for path in (brief, manifest_path(brief)):
        check_writable(path)


def manifest_path(brief: Path) -> Path:
    return brief.with_name(f"{brief.name}.manifest.json")
