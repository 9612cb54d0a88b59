"""Running the versions, checking what they print, and timing them. Times are in seconds."""

import json
import math
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from statistics import median
from typing import Any

from build import DEFAULT_TOLERANCE, Case, Pack
from commands import Failure, call
from programs import (
    PROBES,
    STENCIL_SIDE,
    STENCIL_STEPS,
    TRIAD_ELEMENTS,
    TRIAD_STEPS,
    UPLOAD_BYTES,
    UPLOAD_CALLS,
    Version,
)
from roofline import ARITHMETIC

NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)")
INTERVAL = re.compile(r"^benchmark-interval (\d+) (\d+)$", re.MULTILINE)
EAGER = {"CUPORT_INIT": "eager"}
FORCED = {**EAGER, "CUPORT_OFFLOAD": "always"}
RUNTIME = "cuport::detail::(anonymous namespace)::"

# Shortens the set-up of a program whose host time is not measured.
HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}


@dataclass(frozen=True, order=True)
class Interval:
    """A stretch of the monotonic clock, in nanoseconds."""

    start: int
    end: int

    @property
    def seconds(self) -> float:
        return (self.end - self.start) / 1e9


@dataclass(frozen=True)
class Run:
    output: str
    process: float
    timed: list[Interval]


@dataclass(frozen=True)
class Times:
    """What one version of one program took: medians, and the samples behind them."""

    with_copies: float
    process: float
    samples: dict[str, list[float]]
    # The rest is for GPU versions. A port that stayed on the host has no kernel time.
    kernel: float | None = None
    kernels: dict[str, float] = field(default_factory=dict)
    copies: str | None = None


@dataclass(frozen=True)
class PatternTimes:
    """The kernel time of one call."""

    port: float
    library: float


@dataclass(frozen=True)
class Subject:
    """An executable, and what it must print. The original itself has no `expected` output."""

    executable: Path
    arguments: Sequence[str]
    expected: str | None = None
    tolerance: float = DEFAULT_TOLERANCE

    def run(self, settings: Mapping[str, str] | None = None) -> Run:
        start = time.perf_counter()
        done = call([self.executable, *self.arguments], settings)
        process = time.perf_counter() - start
        if self.expected is not None:
            compare(self.expected, done.stdout, self.tolerance)
        timed = [Interval(int(a), int(b)) for a, b in INTERVAL.findall(done.stderr)]
        if not timed:
            raise Failure(f"{self.executable.name} reported no timed interval")
        return Run(done.stdout, process, timed)

    def trace(
        self, tracer: Path, settings: Mapping[str, str], kinds: Sequence[str] = ("kernel",)
    ) -> dict[str, list[Interval]]:
        """Run under the tracer; return when each kernel, or copy, of the main computation ran."""
        file = self.executable.with_suffix(".trace")
        file.unlink(missing_ok=True)
        tracing = {"CUDA_INJECTION64_PATH": str(tracer), "BENCHMARK_TRACE": str(file)}
        timed = self.run({**settings, **tracing}).timed[0]
        if not file.exists():
            raise Failure(f"{self.executable.name} never started CUDA")
        records: dict[str, list[Interval]] = {}
        for line in file.read_text().splitlines():
            kind, start, end, name = line.split(" ", 3)
            if int(start) > timed.end:
                raise Failure(f"a {kind} ran after the clock had stopped: {name}")
            if kind in kinds and int(end) > timed.start:
                records.setdefault(name, []).append(Interval(int(start), int(end)))
        return records


def compare(expected: str, output: str, tolerance: float) -> None:
    """Fail unless the texts agree: integers and words exactly, other numbers within `tolerance`."""
    for want, got in zip_longest(expected.splitlines(), output.splitlines(), fillvalue=""):
        wanted, found = NUMBER.split(want), NUMBER.split(got)
        if wanted[::2] != found[::2] or not all(
            a == b
            or (re.search("[.eE]", a + b) and math.isclose(float(a), float(b), rel_tol=tolerance))
            for a, b in zip(wanted[1::2], found[1::2], strict=True)
        ):
            raise Failure(f"wrong result: printed {got!r}, not {want!r}")


def busy_time(intervals: Iterable[Interval]) -> float:
    """Return the time during which at least one of the intervals is open."""
    total = covered = 0
    for interval in sorted(intervals):
        total += max(0, interval.end - max(interval.start, covered))
        covered = max(covered, interval.end)
    return total / 1e9


def time_original(pack: Pack, case: Case) -> tuple[Times, str]:
    """Return the sequential program's times and its output."""
    run = Subject(pack.executable(case.name, Version.SEQUENTIAL), [case.size]).run()
    return _summarize([run], [run]), run.output


def time_version(pack: Pack, case: Case, version: Version, expected: str, repeats: int) -> Times:
    subject = Subject(pack.executable(case.name, version), [case.size], expected, case.tolerance)
    if version is Version.OPENMP:
        runs = [subject.run({"OMP_PROC_BIND": "spread"}) for _ in range(repeats)]
        return _summarize(runs, runs)
    if version is Version.PORT:
        kernels = subject.trace(pack.tracer, EAGER)
        timed = [subject.run(EAGER) for _ in range(repeats)]
        return _summarize(timed, [subject.run() for _ in range(repeats)], kernels)
    return time_tuned(pack, subject, repeats)


def time_tuned(pack: Pack, subject: Subject, repeats: int) -> Times:
    """Time a hand-tuned version with the faster of its two ways to copy."""
    kernels = subject.trace(pack.tracer, {})
    trials = {way: subject.run({"BENCHMARK_COPIES": way}) for way in ("pageable", "registered")}
    way = min(trials, key=lambda way: trials[way].timed[0].seconds)
    runs = [trials[way], *(subject.run({"BENCHMARK_COPIES": way}) for _ in range(repeats - 1))]
    times = _summarize(runs, runs, kernels, way)
    times.samples.update({f"{way}_trial": [run.timed[0].seconds] for way, run in trials.items()})
    return times


def _summarize(
    timed: Sequence[Run],
    whole: Sequence[Run],
    kernels: Mapping[str, list[Interval]] | None = None,
    copies: str | None = None,
) -> Times:
    with_copies, process = [run.timed[0].seconds for run in timed], [run.process for run in whole]
    return Times(
        median(with_copies),
        median(process),
        {"with_copies": with_copies, "process": process},
        busy_time(launch for each in kernels.values() for launch in each) if kernels else None,
        {name: busy_time(launches) for name, launches in (kernels or {}).items()},
        copies,
    )


def describe_device(pack: Pack) -> tuple[str, float]:
    """Return the GPU's name and its copy bandwidth in bytes a second."""
    name, bandwidth = call([pack.copy_bandwidth]).stdout.splitlines()
    return name, float(bandwidth)


def fma_rates(pack: Pack) -> dict[str, float]:
    """Return the GPU's operations a second in each kind of arithmetic."""
    return dict(zip(ARITHMETIC, map(float, call([pack.fma_rate]).stdout.split()), strict=True))


def probe(pack: Pack, name: str, variant: str | None = None) -> Subject:
    """Return a probe's port."""
    arguments = PROBES[name].arguments_for(variant)
    expected = pack.expected_output(name, variant).read_text()
    return Subject(pack.executable(name, Version.PORT), arguments, expected)


def read_stats(file: Path) -> dict[str, Any]:
    """Return what a port wrote to CUPORT_STATS. Fail unless its loops all ran on the GPU."""
    stats: dict[str, Any] = json.loads(file.read_text())
    if stats["fallbacks"]:
        raise Failure(f"{', '.join(stats['fallbacks'])} fell back to the host")
    if not stats["launches"]:
        raise Failure("its loops did not run on the GPU")
    return stats


def _probe_kernel_time(pack: Pack, name: str) -> float:
    """Return the time of the kernels that a probe's function became, without the runtime's own."""
    kernels = probe(pack, name).trace(pack.tracer, {**FORCED, **HUGE_PAGES})
    own = [each for kernel in kernels if RUNTIME not in kernel for each in kernels[kernel]]
    if not own:
        raise Failure("its loop did not run on the GPU")
    return busy_time(own)


def time_pattern(pack: Pack, name: str) -> PatternTimes:
    port = _probe_kernel_time(pack, name)
    twin = Subject(pack.direct_calls, [name, *PROBES[name].arguments], probe(pack, name).expected)
    kernels = twin.trace(pack.tracer, HUGE_PAGES)
    library = busy_time(launch for each in kernels.values() for launch in each)
    calls = int(PROBES[name].arguments[1])
    return PatternTimes(port / calls, library / calls)


def stencil_bandwidth(pack: Pack) -> float:
    """Return the bytes a second of the ported stencil, at one read and one write a point."""
    return 2 * 8 * (STENCIL_SIDE - 2) ** 2 * STENCIL_STEPS / _probe_kernel_time(pack, "stencil")


def triad_bandwidth(pack: Pack) -> float:
    """Return the bytes a second of the ported triad, at two reads and one write an element."""
    return 3 * 8 * TRIAD_ELEMENTS * TRIAD_STEPS / _probe_kernel_time(pack, "triad")


def upload_rates(pack: Pack) -> list[float]:
    """Return the bytes a second of each upload through cuport's runtime."""
    upload = probe(pack, "upload")
    stats = upload.executable.with_suffix(".json")
    run = upload.run({**FORCED, "CUPORT_STATS": str(stats)})
    moved = json.loads(stats.read_text())["bytes_to_device"] if stats.exists() else 0
    if moved < UPLOAD_BYTES * UPLOAD_CALLS:
        raise Failure(f"the port uploaded {moved} bytes, not {UPLOAD_CALLS} times {UPLOAD_BYTES}")
    return [UPLOAD_BYTES / interval.seconds for interval in run.timed]
