"""Made-up craftsmen, and their sites."""

from itertools import product

import polars as pl
from stdnum import luhn

from siteproof.demo.web import Host

NAMES = [
    f"{start}{end}" for start, end in product(("Zorv", "Quelb", "Vrand", "Jaxm", "Kelv"), ("ac", "igny", "oux", "ette"))
]


def name(number):
    return f"Menuiserie {NAMES[number]}"


def domain(number):
    return f"menuiserie-{NAMES[number].lower()}.fr"


def siret(number):
    siren = f"{41230000 + 137 * number}"
    start = f"{siren}{luhn.calc_check_digit(siren)}0001"
    return f"{start}{luhn.calc_check_digit(start)}"


def site(number, more=""):
    return Host({"/": (
        f"<title>{name(number)}</title><h1>{name(number)}</h1><p>Escaliers, fenêtres et parquets sur mesure.</p>"
        f"<footer>{name(number)}, {number + 1} rue du Four, 40100 Dax · contact@{domain(number)} {more}</footer>"
    )})  # fmt: skip


def listed(numbers):
    return pl.DataFrame({"nom": [name(n) for n in numbers], "ville": "Dax", "code_postal": "40100"})
