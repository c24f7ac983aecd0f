"""The brief's sentences, one data file for each language."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

Lang = Literal["en", "fr"]


class Wording(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    language: str
    title: str
    stamp: str
    preamble: str
    line: str
    not_detected: str
    pages_one: str
    pages_many: str
    detected_on: str
    detected_at: str
    detected: str
    more: str
    sections: dict[str, str]
    labels: dict[str, str]
    texts: dict[str, str]
    weaknesses: dict[str, str]
    ways: dict[str, str]
    sectors: dict[str, str]
    told_from: dict[str, str]
    questions: dict[str, str]
    follow_ups: dict[str, str]
    reviews: dict[str, str]
    verdicts: dict[str, str]

    def pages(self, seen: int, read: int) -> str:
        """ "1 of 3 pages" agrees with the total, and "1 page sur 3" with the count."""
        agreeing = seen if self.language == "French" else read
        return (self.pages_one if agreeing == 1 else self.pages_many).format(seen=seen, read=read)


@cache
def wording(lang: Lang) -> Wording:
    text = Path(__file__).with_name(f"wording.{lang}.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), Wording)
