"""The one table of stages, read by the engine, the views and the pages. A stage's logic is `tasks/<name>`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from . import reasons
from .errors import InputError


@dataclass(frozen=True)
class StageSpec:
    name: str
    # A group is one Prefect task and one finding. The readers are a group because they share each page's parse.
    group: str
    columns: tuple[str, ...]
    # There is nothing to find when all (or any) of these cells are filled. With none, the stage always runs.
    filled: tuple[str, ...]
    filled_needs: Literal["all", "any"] = "all"
    filled_reason: str = reasons.ALREADY_FILLED
    checks: str | None = None  # the cell that it verifies under `--verify`
    vets_joined: bool = False  # it also verifies that cell whenever open data filled it
    joins: bool = False  # its values are joined from data sets, and not observed
    describes: tuple[str, ...] = ()  # columns that only describe another cell, and mean nothing once that is edited
    leads_to_site: bool = False  # what later stages answer depends on its answer
    identifies: bool = False  # it finds the SIRET, and says whether the company may be contacted
    collects_contacts: bool = False
    data_sets: tuple[str, ...] = ()  # credited when it runs; a stage that `joins` owes all the others
    fallback: Mapping[str, str] = field(default_factory=dict)  # written for a row that was not looked at
    by_default: bool = True

    @property
    def match(self) -> str:
        """The column of its reasons."""
        return f"{self.name}_match"

    @property
    def finding(self) -> str:
        """The column that names the finding which answered it."""
        return f"finding_{self.group}"


READERS = "sites"
_OFFICERS = ("dirigeant_nom", "dirigeant_fonction", "chiffre_affaires", "chiffre_affaires_annee")
_PRESENCE = ("presence", "motif_rang", "motifs", "motif_appel", "motif_preuve")
_SOCIALS = tuple(f"social_{name}" for name in ("facebook", "instagram", "linkedin", "twitter", "tiktok", "youtube"))

# In running order.
STAGES = {spec.name: spec for spec in (
    StageSpec(
        "sirene", "sirene",
        ("siren", "siret", "nom_legal", "enseigne", "naf", "effectif", "date_creation", "etat", "date_fermeture",
         "adresse", "code_postal", "ville", *_OFFICERS),
        filled=("siren", "nom_legal"), checks="siret", leads_to_site=True, identifies=True, data_sets=("sirene",),
    ),
    StageSpec("officers", "officers", _OFFICERS, filled=("dirigeant_nom",), collects_contacts=True, by_default=False),
    StageSpec(
        "opendata", "opendata", ("site_web", "email", "telephone"),
        filled=("site_web", "email", "telephone"), joins=True, leads_to_site=True, collects_contacts=True,
    ),
    StageSpec(
        "site_finder", "site_finder", ("site_web",),
        filled=("site_web",), filled_reason=reasons.SITE_ALREADY_FILLED, checks="site_web", vets_joined=True,
        leads_to_site=True, data_sets=("afnic", "crux"),
    ),
    StageSpec(
        "emails", READERS, ("email", "emails", "email_type", "email_source"),
        filled=("email",), checks="email", vets_joined=True, describes=("emails", "email_type", "email_source"),
        collects_contacts=True,
    ),
    StageSpec("phones", READERS, ("telephone",), filled=("telephone",), checks="telephone", collects_contacts=True),
    StageSpec(
        "presence", READERS, _PRESENCE, filled=("presence",), describes=_PRESENCE, fallback={"presence": "unknown"},
    ),
    StageSpec("socials", READERS, _SOCIALS, filled=_SOCIALS, filled_needs="any", collects_contacts=True),
    StageSpec(
        "legal_mentions", READERS,
        ("siren_site", "raison_sociale", "forme_juridique", "capital_social", "rcs", "tva_intracom", "adresse_postale",
         "dirigeant", "hebergeur"),
        filled=("siren_site",), collects_contacts=True,
    ),
    StageSpec(
        "techstack", READERS,
        ("tech_cms", "tech_booking", "tech_chat", "tech_analytics", "tech_ads_pixels", "tech_forms", "tech_consent",
         "site_builder"),
        filled=("tech_cms",),
    ),
    StageSpec(
        "pricing", READERS, ("price_amount", "price_currency", "price_period", "price_confidence"),
        filled=("price_amount",), by_default=False,
    ),
)}  # fmt: skip
DEFAULT_STAGES = tuple(name for name, spec in STAGES.items() if spec.by_default)
REGISTER = next(spec for spec in STAGES.values() if spec.identifies)


def groups_of(stages: Iterable[str]) -> dict[str, tuple[StageSpec, ...]]:
    """These stages by group, in running order."""
    specs = (STAGES[name] for name in stages)
    return {group: tuple(members) for group, members in groupby(specs, lambda spec: spec.group)}


def stage_names(asked: str | Sequence[str] | None) -> tuple[str, ...]:
    """The stages asked for, in running order."""
    if asked is None:
        return DEFAULT_STAGES
    parts = asked.split(",") if isinstance(asked, str) else asked
    names = {part.strip().lower().replace("-", "_") for part in parts} - {""}
    if not names or not names <= STAGES.keys():
        unknown = ", ".join(sorted(names - STAGES.keys())) or "(none given)"
        raise InputError(f"Unknown stage: {unknown}. The stages are {', '.join(STAGES)}.")
    return tuple(name for name in STAGES if name in names)
