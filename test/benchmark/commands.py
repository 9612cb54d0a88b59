"""Running other programs."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

TIME_LIMIT = 300


class Failure(Exception):
    """A step that went wrong, described for the user."""


def call(
    command: Sequence[str | Path], settings: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    """Run a command to its end. Of the variables that steer a version, it sees only `settings`."""
    steering = ("CUPORT_", "OMP_", "BENCHMARK_")
    inherited = {name: text for name, text in os.environ.items() if not name.startswith(steering)}
    name = Path(command[0]).name
    try:
        done = subprocess.run(
            command,
            env={**inherited, **(settings or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIME_LIMIT,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"{name} did not end within {TIME_LIMIT} s") from None
    except OSError as error:
        raise Failure(f"cannot run {command[0]}: {error.strerror}") from None
    if done.returncode:
        raise Failure(f"{name} exited with {done.returncode}: {done.stderr.strip()[-2000:]}")
    return done


def cores() -> int:
    return len(os.sched_getaffinity(0))


def in_parallel(tasks: Iterable[Callable[[], T]], jobs: int) -> list[T]:
    with ThreadPoolExecutor(jobs) as pool:
        started = [pool.submit(task) for task in tasks]
        return [future.result() for future in started]


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
