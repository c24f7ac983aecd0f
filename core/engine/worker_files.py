"""What a worker on another machine needs from the home folder, packed so that no disk has to be shared."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path

from ...schemas.settings import Settings
from ...schemas.stages import STAGES
from ..sources.copies import current_copy, root_of

_ATTESTATIONS, _AUTHORITIES = "attestations", "authorities.pem"


def pack(settings: Settings, stages: Sequence[str]) -> bytes:
    in_home = [*settings.home.glob("opposition*")]
    for name in (name for stage in stages if not STAGES[stage].identifies for name in STAGES[stage].data_sets):
        if copy := current_copy(settings, name):
            in_home += [*root_of(settings, name).glob("*.json"), *copy.folder.rglob("*")]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in in_home:
            archive.write(path, path.relative_to(settings.home))
        if settings.attestations:
            archive.write(settings.attestations, _ATTESTATIONS + settings.attestations.suffix)
        if settings.ca_file:
            archive.write(settings.ca_file, _AUTHORITIES)
    return packed.getvalue()


def unpack(packed: bytes, home: Path) -> None:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        archive.extractall(home)


def relocated(settings: Settings, home: Path, rate_share: float) -> Settings:
    """The same settings, pointing at the unpacked files."""
    return settings.model_copy(
        update={
            "home": home,
            "rate_share": settings.rate_share * rate_share,
            "attestations": settings.attestations and home / (_ATTESTATIONS + settings.attestations.suffix),
            "ca_file": settings.ca_file and home / _AUTHORITIES,
        }
    )
