"""The columns that users rely on."""

from .records import Company
from .stages import STAGES

INPUT_COLUMNS = (
    "nom", "enseigne", "ville", "code_postal", "adresse", "siren", "siret", "site_web", "email", "telephone", "pays",
)  # fmt: skip
COMPANY_COLUMNS: tuple[str, ...] = Company.__struct_fields__
INTERNAL_COLUMNS = ("code_commune", "other_names", "site_hints", "former_site", "joined_by_name", "unconfirmed_names")

# The cells whose origin is kept. A better value for one that the list gave goes to `<column>_new`.
TRACKED_COLUMNS = ("siren", "siret", "site_web", "email", "telephone")
CONTACT_COLUMNS = ("email", "telephone")
DUPLICATE_OF = "doublon_de"
STAGE_COLUMNS = {name: spec.columns for name, spec in STAGES.items()}


def origin_column(column: str) -> str:
    return f"{column}_origin"


def check_column(column: str) -> str:
    return f"{column}_check"


def new_column(column: str) -> str:
    return f"{column}_new"


def match_column(stage: str) -> str:
    return f"{stage}_match"


def output_columns(stages: tuple[str, ...]) -> list[str]:
    """What these stages write to the user's file, in order."""
    return list(dict.fromkeys(name for stage in stages for name in (*STAGE_COLUMNS[stage], match_column(stage))))


def verification_columns(stages: tuple[str, ...]) -> list[str]:
    """What these stages add under `--verify`."""
    cells = (cell for stage in stages if (cell := STAGES[stage].checks))
    return [name for cell in cells for name in (check_column(cell), new_column(cell))]
