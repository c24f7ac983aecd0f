"""Shared locks, which `filelock` lacks. They contend with its exclusive ones, and end with their process."""

import fcntl
import os
from pathlib import Path


def lock_shared(path: Path, *, blocking: bool = True) -> int:
    """A descriptor of this file or folder, which holds the lock until it is closed."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | (0 if blocking else fcntl.LOCK_NB))
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


def is_locked(path: Path) -> bool:
    """Whether an exclusive lock is held on it. Creates nothing, and two who ask at once do not see each other."""
    try:
        os.close(lock_shared(path, blocking=False))
    except (BlockingIOError, FileNotFoundError) as error:
        return isinstance(error, BlockingIOError)
    return False
