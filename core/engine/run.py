"""What every run that uses the workers has, for those who watch it."""

from typing import Protocol

from ...schemas.manifest import Manifest
from ...schemas.settings import Settings
from .dispatcher import Dispatcher
from .record import Record


class Run(Protocol):
    settings: Settings
    record: Record
    manifest: Manifest

    @property
    def dispatcher(self) -> Dispatcher: ...

    def save_progress(self) -> None: ...

    def close(self) -> None: ...
