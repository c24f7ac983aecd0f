"""Options that several commands spell alike."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

_OUTPUT = Parameter(name=("--output", "-o"))

Output = Annotated[Path, _OUTPUT]
OptionalOutput = Annotated[Path | None, _OUTPUT]
FromFile = Annotated[Path | None, Parameter(name="--from")]
FromFiles = Annotated[list[Path] | None, Parameter(name="--from")]
AsJson = Annotated[bool, Parameter(name="--json")]
ColumnMap = Annotated[list[str] | None, Parameter(name="--map")]
Several = Annotated[list[str] | None, Parameter(consume_multiple=True)]
Radius = Annotated[float | None, Parameter(name=("--rayon-km", "--radius"))]
Headcount = Annotated[str | None, Parameter(name=("--headcount", "--effectif"))]
