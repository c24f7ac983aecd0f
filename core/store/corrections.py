"""The corrections that people have made, kept in the journal."""

from collections import defaultdict

from msgspec.structs import astuple, replace

from ...schemas.records import Correction
from .journal import Journal, last_number

_FIELDS = ", ".join(Correction.__struct_fields__)


def corrections_in(journal: Journal) -> list[Correction]:
    """Oldest first."""
    rows = journal.read(f"SELECT {_FIELDS} FROM corrections ORDER BY id")
    return [Correction(id_, as_, name, field, value, bool(no), at) for id_, as_, name, field, value, no, at in rows]


def corrections_for_stored_rows(journal: Journal) -> list[Correction]:
    """Also under each ID that has since been joined to the company's, which earlier runs still bear."""
    corrections, former_ids = corrections_in(journal), defaultdict(list)
    query = "SELECT same_as, company_id FROM traits WHERE same_as IN (SELECT company_id FROM corrections)"
    for current, former in journal.read(query):
        former_ids[current].append(former)
    return corrections + [replace(one, company_id=id_) for one in corrections for id_ in former_ids[one.company_id]]


def was_ever_corrected(journal: Journal) -> bool:
    """True too if every correction has been undone, since the runs made meanwhile still bear their marks."""
    with journal.transaction(write=False) as sql:
        return last_number(sql, "corrections") > 0


def corrections_version(journal: Journal) -> str:
    """Changes whenever one is made, undone or passed on to another ID."""
    return str(journal.read("SELECT count(*), max(id), sum(unicode(company_id)) FROM corrections")[0])


def add_correction(journal: Journal, correction: Correction) -> None:
    """It replaces an earlier word on that value, and an earlier correction of that cell."""
    from ..cells.corrections import compared_form  # loads Polars, which reading the database does without

    with journal.transaction() as sql:
        sql.create_function("compared", 2, compared_form)
        sql.execute(
            """DELETE FROM corrections WHERE (company_id = ?1 AND listed_as IS NULL OR listed_as = ?2)
               AND field = ?3 AND (compared(field, value) = compared(?3, ?4) OR NOT (rejects OR ?5))""",
            (correction.company_id, correction.listed_as, correction.field, correction.value, correction.rejects),
        )
        sql.execute(f"INSERT INTO corrections ({_FIELDS}) VALUES (?, ?, ?, ?, ?, ?, ?)", astuple(correction))
        if correction.listed_as:  # its ID was another company's, which must not inherit what was said of this one
            sql.execute(
                "UPDATE corrections SET listed_as = ? WHERE company_id = ? AND company = ?",
                (correction.listed_as, correction.company_id, correction.company),
            )


def remove_corrections(journal: Journal, corrections: list[Correction]) -> None:
    with journal.transaction() as sql:
        sql.executemany(
            "DELETE FROM corrections WHERE company_id = ? AND field = ? AND value = ?",
            [(one.company_id, one.field, one.value) for one in corrections],
        )
