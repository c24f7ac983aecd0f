"""Loading the large libraries at the least cost, in a process of our own. It is most of a short run's time."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module


def is_inside_flow() -> bool:
    """Whether the caller is one of the user's own flows or tasks, in which case the process is not ours to tune."""
    context = sys.modules.get("prefect.context")
    return context is not None and bool(context.FlowRunContext.get() or context.TaskRunContext.get())


@contextmanager
def quick_imports() -> Iterator[None]:
    """Imports make millions of objects that all stay alive, so the collector is kept away from them."""
    if is_inside_flow():
        yield
        return
    gc.disable()
    try:
        import_module("polars")  # first, since it remembers which libraries are installed

        _import_pandera_without_pandas()
        yield
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)  # or the interpreter collects everything once more before it ends


class _WithoutPandas:
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name in ("numpy", "pandas"):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def _import_pandera_without_pandas() -> None:
    """Where pandas is installed, pandera spends a second on it, and our contracts are for Polars."""
    sys.meta_path.insert(0, finder := _WithoutPandas())
    try:
        import_module("pandera.polars")
    finally:
        sys.meta_path.remove(finder)
    sys.modules.setdefault("pandera.api.pandas", None)  # type: ignore[arg-type]  # or its first check loads pandas
