"""`siteproof find`."""

from ..flows.runtime.startup import quick_imports
from ..schemas.errors import NothingReachedError
from ..schemas.records import Verdict
from ..schemas.settings import load_settings
from ..schemas.stages import stage_names
from .options import AsJson
from .terminal import print_json, print_lines, verdict_lines

_DEFAULT_STAGES = "sirene,opendata,site_finder,emails,phones,presence"


def find(
    name: str,
    /,
    *,
    ville: str | None = None,
    code_postal: str | None = None,
    pays: str = "FR",
    stages: str = _DEFAULT_STAGES,
    as_json: AsJson = False,
) -> None:
    """Answer for one company, with the evidence. Nothing is recorded, and no data set is downloaded.

    Args:
        name: The company's legal or trade name.
        ville: Its town. Without a town or a postcode, only a very distinctive name can be proved.
        code_postal: Its postcode.
        pays: FR or GB.
        stages: The stages to run, separated by commas.
        as_json: Print one JSON object: the columns that `enrich` would write, and `evidence` for each stage.
    """
    with quick_imports():
        from ..core.engine.single import company_from, decide_one

    company = company_from(name, ville, code_postal, pays)
    settings = load_settings()
    row, verdicts, reached_nothing = decide_one(company, stage_names(stages), settings)
    if as_json:
        evidence = {stage: verdict.evidence for stage, verdict in verdicts.items()}
        print_json(row | {"evidence": evidence})
    else:
        print_lines(_lines(row, verdicts))
    if reached_nothing:
        raise NothingReachedError("Nothing outside could be reached. `siteproof doctor` says why.")


def _lines(row: dict[str, str | None], verdicts: dict[str, Verdict]) -> list[str]:
    lines = [", ".join(filter(None, (row["nom"], row["code_postal"], row["ville"])))]
    for stage, verdict in verdicts.items():
        lines += ["", *verdict_lines(stage, verdict)]
    return lines
