"""`siteproof correct`."""

from ..core.engine import correcting
from ..schemas.errors import InputError
from ..schemas.settings import load_settings
from .options import FromFile
from .terminal import RUN_AGAIN, correction_line, print_lines


def correct(
    *query: str,
    site: str | None = None,
    email: str | None = None,
    telephone: str | None = None,
    siren: str | None = None,
    reject: list[str] | None = None,
    undo: bool = False,
    source: FromFile = None,
) -> None:
    """Correct a company for good: in every list that has it, and in every later run.

    Args:
        query: Its name (add the town to narrow it down), SIREN, SIRET, domain, e-mail address or company_id.
        site: Its right site.
        email: Its right e-mail address.
        telephone: Its right phone number.
        siren: Its right SIREN.
        reject: A site, e-mail, phone or SIREN that is not its own. What was read from a rejected site goes too.
        undo: Remove the corrections named, or else all the company's.
        source: A list of companies with their right values, such as an edited output. It may have a reject column.
    """
    settings = load_settings()
    if source and (query or site or email or telephone or siren or reject or undo):
        raise InputError("--from takes the companies and their values from the file, and nothing else.")
    if source:
        made = correcting.correct_from_file(settings, source)
    else:
        made = correcting.correct(
            settings, " ".join(query), site=site, email=email, telephone=telephone, siren=siren,
            reject=reject or (), undo=undo,
        )  # fmt: skip
    lines = [("Undone: " if undo else "") + correction_line(one) for one in made]
    if undo or any(one.rejects or one.field in ("site_web", "siren") for one in made):
        lines.append(RUN_AGAIN)
    print_lines(lines or ["The file has no value that differs from those on record."])
