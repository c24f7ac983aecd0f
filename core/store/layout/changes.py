"""The `changes` view: what differs between two runs that were both able to look."""

from ....schemas.columns import match_column
from ....schemas.stages import READERS, STAGES
from .fragments import (
    GROUPS,
    NAME,
    WITH_FINDINGS,
    could_not_look,
    decided,
    known_value,
    looked_all_the_way,
    path_to,
    producers,
    stacked,
    wrote,
)

# A field, and what to call its appearing, going and changing.
_WATCHED = {
    "etat": (None, None, "register status changed"),
    "nom_legal": (None, None, "legal name changed"),
    "adresse": (None, None, "address changed"),
    "site_web": ("site appeared", "site no longer found", "site changed"),
    "email": ("email appeared", "email no longer found", "email changed"),
    "telephone": ("phone appeared", "phone no longer found", "phone changed"),
    "presence": (None, None, "presence changed"),
}
ACTIVE = "actif"


def _observations_of(field: str) -> str:
    """A row for each run that saw the field's value, or saw that it had none. What the list gave is not an observation.

    Two observations are compared if they came by the same `route` (the same stages, each able to look), or if both
    are values that the same `reader` took from the same site.
    """
    stages, value = producers(field), known_value(field)
    path = path_to(stages[-1])
    # A later stage writes the cell only if an earlier one's value was withdrawn.
    finder = " ".join(f"WHEN {wrote(s, field)} AND NOT {could_not_look(s)} THEN '{s}'" for s in reversed(stages))
    site = "r.site_web" if STAGES[stages[-1]].group == READERS else "NULL"
    was_found = " OR ".join(wrote(stage, "site_web") for stage in producers("site_web"))
    given_site = f"CASE WHEN NOT ({was_found}) THEN {site} END"
    ran = ", ".join(f"r.{match_column(stage)} IS NULL" for stage in path)
    all_looked = looked_all_the_way(stages[-1])
    may_be_absent = "false" if _WATCHED[field][0] is None else decided(path[-1])
    return f"""
        SELECT run_number, company_id, company, siren, '{field}' AS field, value,
            CASE WHEN all_looked THEN route END AS route,
            CASE WHEN value IS NOT NULL THEN concat(finder, site) END AS reader
        FROM (SELECT r.run_number, r.company_id, {NAME} AS company, r.siren, {value} AS value, {site} AS site,
                  CASE {finder} END AS finder, {all_looked} AS all_looked, {may_be_absent} AS may_be_absent,
                  concat({ran}, {given_site}) AS route
              FROM compared r)
        WHERE CASE WHEN value IS NULL THEN all_looked AND may_be_absent ELSE finder IS NOT NULL END"""


def _before(alike: str) -> str:
    window = f"PARTITION BY company_id, field, {alike} ORDER BY run_number"
    return f"CASE WHEN {alike} IS NOT NULL THEN lag(struct_pack(run_number, value)) OVER ({window}) END"


def _change_name(field: str) -> str:
    appeared, went, changed = _WATCHED[field]
    if appeared is None:
        return f"WHEN field = '{field}' THEN '{changed}'"
    return f"""WHEN field = '{field}' THEN
        CASE WHEN was.value IS NULL THEN '{appeared}' WHEN value IS NULL THEN '{went}' ELSE '{changed}' END"""


_COMPARED_COLUMNS = ("run_number", "company_id", "nom", "enseigne", "siren", *_WATCHED, *map(match_column, STAGES))
_FINDINGS = f"hash({', '.join(f'finding_{group}' for group in GROUPS)})"
# A company whose verdicts were only ever reused cannot have changed, and most are.
_COMPARED = f"""
    SELECT {", ".join(f"r.{name}" for name in _COMPARED_COLUMNS)}, {", ".join(GROUPS)}
    FROM store.list_rows r {WITH_FINDINGS}
    WHERE r.run_number IN (SELECT run_number FROM runs) AND r.company_id IN (
        SELECT company_id FROM store.list_rows GROUP BY company_id HAVING min({_FINDINGS}) <> max({_FINDINGS}))
    QUALIFY row_number() OVER (PARTITION BY r.company_id, r.run_number ORDER BY r.list_row) = 1"""

CHANGES = f"""
    WITH compared AS MATERIALIZED ({_COMPARED})
    SELECT runs.run_id, earlier.run_id AS previous_run_id, company_id, company, siren,
        CASE WHEN field = 'presence' AND value = 'broken' THEN 'site broke'
             WHEN field = 'presence' AND was.value = 'broken' AND value <> 'no_website' THEN 'site came back'
             WHEN field = 'etat' AND was.value = '{ACTIVE}' THEN 'company closed'
             {" ".join(map(_change_name, _WATCHED))} END AS change,
        field, was.value AS old_value, value AS new_value, runs.started_at AS seen_at,
        earlier.started_at AS previously_seen_at
    FROM (SELECT *, CASE WHEN by_route IS NULL OR by_reader.run_number > by_route.run_number
                         THEN by_reader ELSE by_route END AS was
          FROM (SELECT *, {_before("route")} AS by_route, {_before("reader")} AS by_reader
                FROM ({stacked(map(_observations_of, _WATCHED))}))) o
    JOIN runs ON runs.run_number = o.run_number JOIN runs earlier ON earlier.run_number = was.run_number
    WHERE was.value IS DISTINCT FROM value"""
