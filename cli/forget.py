"""`siteproof forget`."""

from ..core.store import erasure
from ..schemas.settings import load_settings

_KINDS = {"email": "an e-mail address", "phone": "a phone number", "domain": "a domain", "siren": "a SIREN"}
_NOT_TOUCHED = (
    "Not touched: your own lists and the files that you exported or edited, tables that you added to the database, "
    "and the synced public data sets."
)


def forget(*value: str) -> None:
    """Erase a contact or a company from everything siteproof keeps, and never collect it again. There is no undoing.

    Args:
        value: An e-mail address, a phone number, a domain (with what was read from it), or a SIREN or SIRET (the
            whole company).
    """
    erased = erasure.forget(load_settings(), " ".join(value))
    print(f"It is on the opposition list, as {' and as '.join(_KINDS[kind] for kind in erased.taken_as)}.")
    print_erased(erased)


def print_erased(erased: erasure.Erased) -> None:
    counts = {
        "companies": erased.companies,
        "rows of runs and kept lists": erased.rows,
        "findings": erased.findings,
        "cached pages": erased.pages,
        "audit files": erased.audit_files,
        "results in the inbox": erased.inbox_results,
    }
    print("Erased, in whole or in part:" if any(counts.values()) else "Nothing on record had to be erased.")
    print("".join(f"{count:>9,}  {what}\n" for what, count in counts.items() if count), end="")
    for path in erased.files_left:
        print(f"Erase it yourself from {path}, which was edited or could not be written again.")
    print(_NOT_TOUCHED)
