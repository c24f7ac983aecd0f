"""`siteproof review`."""

from pathlib import Path

from ..core.evaluation.marking import mark
from ..core.evaluation.review_file import read_marks, write_sample
from ..core.evaluation.sampling import draw
from ..core.store.journal import Journal
from ..schemas.errors import InputError
from ..schemas.settings import Settings, load_settings
from .options import OptionalOutput
from .score_display import score_lines
from .terminal import RUN_AGAIN, correction_line, print_lines


def review(
    run_id: str | None = None,
    /,
    *,
    sample: int = 100,
    seed: int = 0,
    output: OptionalOutput = None,
    score: Path | None = None,
) -> None:
    """Draw a sample of a run's values for a person to mark, or score the marks.

    Args:
        run_id: A run's ID, or the start of it. With --score, the file says which run it is.
        sample: How many values to draw, shared evenly between the reasons.
        seed: Another number draws another sample.
        output: The file to mark, as XLSX or CSV. By default, review-RUN.xlsx.
        score: A file that was marked. Its marks are kept with the run, and wrong values are corrected.
    """
    settings = load_settings()
    if score and output:
        raise InputError("--score reads a marked file, and writes none. Leave out --output.")
    if score:
        print_lines(_scored(settings, run_id, score))
    elif run_id:
        print_lines(_drawn(settings, _whole_id(settings, run_id), sample, seed, output))
    else:
        raise InputError("Give the ID of a run to draw a sample from, or --score FILE. `siteproof runs` lists them.")


def _whole_id(settings: Settings, run_id: str) -> str:
    with Journal(settings.home) as journal:
        return journal.manifest(run_id).run_id


def _drawn(settings: Settings, run_id: str, size: int, seed: int, path: Path | None) -> list[str]:
    items, path = draw(settings, run_id, size, seed), path or Path(f"review-{run_id[:8]}.xlsx")
    write_sample(items, run_id, path)
    return [
        f"{len(items):,} values to check are in {path}.",
        "Put x under juste or faux for each, and the right value under bonne_valeur if you know it.",
        f"Then: siteproof review --score {path}",
    ]


def _scored(settings: Settings, run_id: str | None, path: Path) -> list[str]:
    drawn_from, marks, unmarked = read_marks(path)
    drawn_from = _whole_id(settings, drawn_from)
    if run_id and _whole_id(settings, run_id) != drawn_from:
        raise InputError(f"{path} is a sample of run {drawn_from}, not of {run_id}.")
    scored = mark(settings, drawn_from, marks)
    if scored.score is None and not scored.undone:
        raise InputError(f"{path} has no mark to score. Put x under juste or faux, and save it.")
    lines = [*score_lines(scored.score), ""] if scored.score else []
    if unmarked:
        lines.append(f"Left unmarked in the file, and not counted: {unmarked:,}.")
    if scored.gone:
        lines.append(f"Marks on values that have been erased, and not counted: {scored.gone:,}.")
    lines += [f"Undone: {correction_line(one)}" for one in scored.undone]
    lines += [f"Corrected: {correction_line(one)}" for one in scored.made]
    if scored.made or scored.undone:
        lines.append(RUN_AGAIN)
    return [*lines, f"The score is kept with the run: siteproof runs {drawn_from[:8]}"]
