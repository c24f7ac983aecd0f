"""Matching a large batch against the local copy in other processes, since it is all Python and would hold one core.

`multiprocessing` is not used because it imports the caller's main script again. A matcher reads its task from its
standard input and writes one line of JSON for each hundred verdicts.
"""

import asyncio
import gc
import sys
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import AsyncGenerator, Sequence
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from ...schemas.records import Company, Verdict
from ..sources import Copy
from .local import LocalRegister
from .lookup import look_up

Decided = list[tuple[int, Verdict]]
_ROWS_A_LINE = 100
_LONGEST_LINE = 1 << 24


class _Task(msgspec.Struct):
    folder: str
    date: str
    size: int
    rows: list[tuple[int, Company]]


async def _decided(task: _Task) -> AsyncGenerator[Decided, None]:
    with closing(LocalRegister(Copy(Path(task.folder), task.date, task.size, 0))) as register:
        for start in range(0, len(task.rows), _ROWS_A_LINE):
            rows = task.rows[start : start + _ROWS_A_LINE]
            yield [(position, await look_up(company, register)) for position, company in rows]
            await asyncio.sleep(0)  # nothing above waits, and finished rows are saved from this same loop


async def _decided_elsewhere(tasks: Sequence[_Task]) -> AsyncGenerator[Decided, None]:
    matchers, decode = [], msgspec.json.Decoder(Decided).decode
    try:
        for task in tasks:
            matcher = await asyncio.create_subprocess_exec(
                sys.executable, "-P", "-m", __name__, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, limit=_LONGEST_LINE,
                start_new_session=True,  # Ctrl-C is for the run, which then ends them
            )  # fmt: skip
            matchers.append(matcher)
            assert matcher.stdin
            matcher.stdin.write(msgspec.json.encode(task))
            matcher.stdin.close()
        for start in range(0, len(tasks[0].rows), _ROWS_A_LINE):
            for task, matcher in zip(tasks, matchers, strict=True):
                assert matcher.stdout
                if start < len(task.rows):
                    yield decode(await matcher.stdout.readline())  # raises if it died, and the rows are tried again
    finally:
        for matcher in matchers:
            with suppress(ProcessLookupError):
                matcher.kill()
            await matcher.communicate()


def match_locally(companies: Sequence[Company], copy: Copy, processes: int) -> AsyncGenerator[Decided, None]:
    """In this process if `processes` is 0. The caller keeps `copy` referenced, which keeps its folder there."""
    rows = list(enumerate(companies))
    if not processes:
        return _decided(_Task(str(copy.folder), copy.date, copy.rows, rows))
    return _decided_elsewhere(
        [_Task(str(copy.folder), copy.date, copy.rows, rows[at::processes]) for at in range(processes)]
    )


async def _main() -> None:
    gc.disable()  # it is short-lived
    async for decided in _decided(msgspec.json.decode(sys.stdin.buffer.read(), type=_Task)):
        sys.stdout.buffer.write(msgspec.json.encode(decided) + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    asyncio.run(_main())
