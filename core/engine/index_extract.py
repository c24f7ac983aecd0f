"""The part of the site index that goes with a batch to a worker on another machine, where the whole cannot."""

from collections.abc import Sequence
from pathlib import Path

from ...schemas.stages import STAGES
from ..index.entries import pack, unpack
from ..index.lookup import candidates
from ..index.storage import SiteIndex, open_index
from .deciding import Job


def extract_for(jobs: Sequence[Job], home: Path) -> list[bytes] | None:
    """Every entry that these rows' look-ups would meet. None if there is no index."""
    seeking = (job.company for job in jobs if any(STAGES[stage].checks == "site_web" for stage in job.actions))
    with open_index(home) as index:
        if index is None:
            return None
        return list(map(pack, {entry.url: entry for row in seeking for entry in candidates(index, row)}.values()))


def unpack_extract(extract: list[bytes] | None, home: Path) -> None:
    if extract is not None and home.exists():  # otherwise the run is over
        with SiteIndex(home) as index:
            index.add(map(unpack, extract))
