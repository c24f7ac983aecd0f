"""The call list: who may be rung, in which order, and who is left out and why."""

from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from ...schemas import reasons
from ...schemas.call_reasons import CODE_SEPARATOR
from ...schemas.columns import check_column, match_column, origin_column
from ...schemas.errors import InputError
from ...schemas.manifest import Manifest
from ...schemas.settings import Settings
from ...schemas.stages import DEFAULT_STAGES, STAGES
from ..cells.merge import unless_outdated
from ..cells.plan import REGISTER_SILENT
from ..engine.exporting import credits_of
from ..lists import CompanyList, read_list, write_list
from ..proof import reasons as site_reasons
from ..register.records import BRANCH_CLOSED, CEASED
from ..store.journal import Journal
from ..store.opposed_rows import holding_opposed, opposed_rows, redacted_rows
from ..store.rows import RunRows
from ..values.opposition import Opposition
from .clients import are_clients

PROSPECT_STAGES = tuple(name for name in STAGES if name in (*DEFAULT_STAGES, "officers"))
TO_CALL, NO_SITE_FOUND = "à appeler", "aucun site trouvé"

CLIENT = "déjà client"
DUPLICATE = "doublon"
NOTHING_SEEN = "site en ligne, rien à signaler"
UNDECIDED = "n'a pas pu être examinée"

_SEARCHES = {
    site_reasons.NOT_FOUND: "Ni la recherche web ni les noms de domaine essayés n'ont prouvé de site",
    site_reasons.NOT_FOUND_WITHOUT_SEARCH: "Les noms de domaine essayés n'ont prouvé aucun site ; pas de recherche web",
}
_NO_SITE_SENTENCE = "Aucun site n'a été trouvé, ce qui ne prouve pas qu'il n'en existe pas : à demander."
_CONTACTS = ("telephone", "email")
_DETAILS = (
    "site_web", "email", "adresse", "code_postal", "ville", "nom_legal", "naf", "date_creation", "chiffre_affaires",
    "chiffre_affaires_annee", "siren", "siret", "tech_cms", "tech_booking", "site_builder", "social_facebook",
    "social_instagram", "motif_rang", "motifs",
)  # fmt: skip
_READ = (
    *_DETAILS, "nom", "enseigne", "telephone", "effectif", "etat", "presence", "motif_appel", "motif_preuve",
    "dirigeant", "dirigeant_nom", "dirigeant_fonction", *map(match_column, ("sirene", "site_finder", "presence")),
    *map(check_column, _CONTACTS), *map(origin_column, _CONTACTS),
)  # fmt: skip


@dataclass(frozen=True)
class CallList:
    rows: pl.DataFrame  # in calling order; `ligne` is the run's row
    left_out: dict[str, int]  # rows of the run, by the reason why they are not listed
    manifest: Manifest
    credits: list[str]  # the attribution lines that the data's licences ask for

    @property
    def to_call(self) -> pl.DataFrame:
        return self.rows.filter(groupe=TO_CALL)

    @property
    def no_site_found(self) -> pl.DataFrame:
        return self.rows.filter(groupe=NO_SITE_FOUND)


def without_presence(listing: CompanyList) -> CompanyList:
    """An enriched file's verdicts may be old, or come without their reasons, so each site is looked at."""
    presence = STAGES["presence"]
    return replace(listing, companies=listing.companies.drop(*presence.columns, presence.match, strict=False))


def call_list(settings: Settings, run_id: str, exclude: Path | pl.DataFrame | CompanyList | None = None) -> CallList:
    """From a run, finished or not. `exclude` lists existing clients."""
    clients = read_list(exclude) if isinstance(exclude, Path | pl.DataFrame) else exclude
    with Journal(settings.home) as journal:
        manifest = journal.manifest(run_id)
        run = RunRows(journal, manifest)
        if "motif_rang" not in run.columns:
            raise InputError(
                f"Run {manifest.run_id} looked for no reason to call: it had no presence stage, or an earlier siteproof"
                " made it. Give `siteproof prospects` its list instead."
            )
        state = run.scan().collect()
    rows, left_out = ranked(state, Opposition(settings.home), clients.companies if clients else None)
    return CallList(rows, left_out, manifest, credits_of(manifest, settings))


def write_call_list(calls: CallList, path: Path) -> None:
    write_list(calls.rows.drop("ligne"), path, credits=calls.credits)


def ranked(
    state: pl.DataFrame, opposition: Opposition, clients: pl.DataFrame | None = None
) -> tuple[pl.DataFrame, dict[str, int]]:
    """Those with a phone first, then by `motif_rang`, then those with more reasons, then in the list's order."""
    cells = state.select(
        "row", "company_id", *(name if name in state else pl.lit(None, pl.String).alias(name) for name in _READ)
    )
    # Whoever asked not to be contacted is left out whole, even if the list itself gave the number or the address.
    is_opposed = opposed_rows(opposition, state) | holding_opposed(opposition, state, _CONTACTS)
    is_client = are_clients(cells, clients) if clients is not None else False
    cells = cells.with_columns(*map(unless_outdated, _CONTACTS), left_out=_why_left_out(is_opposed, is_client))
    has_reason = pl.col("motif_rang").is_not_null()
    reason_count = pl.col("motifs").str.split(CODE_SEPARATOR).list.len().cast(pl.Int32)
    cells = cells.sort(~has_reason, pl.col("telephone").is_null(), "motif_rang", -reason_count, "row")
    is_repeated = ~pl.struct("company_id", "left_out").is_first_distinct()
    cells = cells.with_columns(pl.coalesce("left_out", pl.when(is_repeated).then(pl.lit(DUPLICATE))))
    listed = cells.filter(pl.col("left_out").is_null())
    role = pl.format(" ({})", "dirigeant_fonction").fill_null("")
    shown = listed.select(
        groupe=pl.when(has_reason).then(pl.lit(TO_CALL)).otherwise(pl.lit(NO_SITE_FOUND)),
        nom=pl.coalesce("enseigne", "nom", "nom_legal", "site_web", "siren"),
        telephone="telephone",
        motif_appel=pl.col("motif_appel").fill_null(_NO_SITE_SENTENCE),
        dirigeant=pl.coalesce(pl.col("dirigeant_nom") + role, "dirigeant"),
        effectif="effectif",
        motif_preuve=pl.coalesce("motif_preuve", pl.col(match_column("site_finder")).replace(_SEARCHES)),
        **{name: name for name in _DETAILS},
    )
    position = listed.select(rang=pl.when(has_reason).then(pl.int_range(1, pl.len() + 1)))
    rows = position.hstack(redacted_rows(opposition, shown)).with_columns(ligne=listed["row"])
    return rows, dict(cells["left_out"].drop_nulls().value_counts(sort=True).iter_rows())


def _why_left_out(is_opposed: pl.Series, is_client: pl.Series | bool) -> pl.Expr:
    register, presence = pl.col(match_column("sirene")), pl.col(match_column("presence"))
    found_no_site = pl.col("site_web").is_null() & pl.col(match_column("site_finder")).is_in(list(_SEARCHES))
    return (
        pl.when(pl.lit(is_opposed)).then(pl.lit(reasons.OPPOSED))
        .when(register.is_in(reasons.NO_CONTACT)).then(register)
        .when(presence.is_in([*reasons.NO_CONTACT, reasons.UNUSABLE_ROW])).then(presence)
        .when(pl.col("etat").is_in([CEASED, BRANCH_CLOSED])).then(pl.lit(reasons.CLOSED))
        .when(pl.lit(is_client)).then(pl.lit(CLIENT))
        .when(register.is_in(REGISTER_SILENT)).then(pl.lit(UNDECIDED))
        .when(pl.col("motif_rang").is_not_null() | found_no_site).then(None)
        .when(pl.col("presence") == "has_site").then(pl.lit(NOTHING_SEEN))
        .otherwise(pl.lit(UNDECIDED))
    )  # fmt: skip
