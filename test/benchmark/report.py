"""The results, as Markdown, as JSON and as a chart."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from statistics import geometric_mean, median

from chains import PortTimes, Stages, TwoChains
from chart import ratio_chart
from measure import PatternTimes, Times
from nested import MappedTimes, RaggedRows
from programs import LoopMapping, Version
from roofline import Work
from small_calls import SmallCalls

CHART = "benchmark.svg"
MEASURES = {
    "with_copies": "Time with copies",
    "kernel": "Kernel time",
    "process": "Whole-process time",
}
LABELS = {
    Version.SEQUENTIAL: "sequential",
    Version.OPENMP: "OpenMP",
    Version.TUNED: "hand-tuned",
    Version.PORT: "port",
}
RATIOS = (
    (Version.PORT, Version.TUNED),
    (Version.OPENMP, Version.PORT),
    (Version.SEQUENTIAL, Version.PORT),
)


@dataclass
class Results:
    """Times are in seconds and rates in bytes or operations a second."""

    versions: list[Version]
    cpu: str
    cores: int
    repeats: int
    gpu: str | None = None
    sizes: dict[str, str] = field(default_factory=dict)
    times: dict[str, dict[Version, Times]] = field(default_factory=dict)
    work: dict[str, Work] = field(default_factory=dict)
    copy_bandwidth: float | None = None
    fma_rates: dict[str, float] = field(default_factory=dict)
    kernel_bandwidths: dict[str, float] = field(default_factory=dict)
    upload_rates: list[float] = field(default_factory=list)
    patterns: dict[str, PatternTimes] = field(default_factory=dict)
    stages: Stages | None = None
    two_chains: TwoChains | None = None
    tiny_kernels: PortTimes | None = None
    ragged_rows: dict[str, RaggedRows] = field(default_factory=dict)
    double_summation: MappedTimes | None = None
    small_calls: dict[str, SmallCalls] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)

    def seconds(self, name: str, version: Version, measure: str) -> float | None:
        times = self.times[name].get(version)
        seconds: float | None = getattr(times, measure) if times else None
        return seconds

    def compared(self, measure: str) -> list[Version]:
        on_gpu = (Version.TUNED, Version.PORT)
        return [version for version in self.versions if measure != "kernel" or version in on_gpu]

    def ratios(self, measure: str) -> dict[str, dict[str, float | None]]:
        """Return each ratio by program, and a mean if no program's is missing from it."""
        table = {}
        for above, below in RATIOS:
            if not {above, below} <= set(self.compared(measure)):
                continue
            column: dict[str, float | None] = {}
            for name in self.times:
                a, b = self.seconds(name, above, measure), self.seconds(name, below, measure)
                column[name] = a / b if a and b else None
            known = [ratio for ratio in column.values() if ratio]
            column["geometric mean"] = (
                geometric_mean(known) if 0 < len(known) == len(column) else None
            )
            table[f"{LABELS[above]} / {LABELS[below]}"] = column
        return table

    @property
    def bounds(self) -> dict[str, tuple[float, str]]:
        """Return each program's least kernel time by the roofline, and the ceiling that sets it."""
        copy, rates = self.copy_bandwidth, self.fma_rates
        if not copy or not rates:
            return {}
        return {name: work.bound(copy, rates) for name, work in self.work.items()}

    def roofline_shares(self, name: str) -> dict[Version, float | None]:
        least, _ = self.bounds[name]
        times = {each: self.seconds(name, each, "kernel") for each in self.compared("kernel")}
        return {version: least / time if time else None for version, time in times.items()}

    @property
    def has_chart(self) -> bool:
        return bool(self.times) and {Version.TUNED, Version.PORT} <= set(self.versions)

    @property
    def mapped(self) -> dict[str, MappedTimes]:
        """Return everything that was timed under each mapping."""
        shapes = {shape: times.port for shape, times in self.ragged_rows.items()}
        summation = self.double_summation
        return {**shapes, "double_summation": summation} if summation else shapes

    @property
    def copy_shares(self) -> dict[str, float]:
        """Return each ported kernel's bandwidth over the copy's."""
        copy = self.copy_bandwidth
        return {name: rate / copy for name, rate in self.kernel_bandwidths.items()} if copy else {}


def as_json(results: Results) -> str:
    ratios = {measure: results.ratios(measure) for measure in MEASURES}
    to_library = {name: times.port / times.library for name, times in results.patterns.items()}
    derived = {"copy_shares": results.copy_shares, "ratios": ratios, "pattern_ratios": to_library}
    stages, two, tiny = results.stages, results.two_chains, results.tiny_kernels
    chains = {
        "copies_to_port": stages.copies_to_port if stages else None,
        "port_to_tuned": stages.port_to_tuned if stages else None,
        "together_to_sum": two.together_to_sum if two else None,
        "time_per_kernel": tiny.per_kernel if tiny else None,
    }
    shapes, forms = results.ragged_rows.items(), results.small_calls.items()
    nested = {
        "auto_to_better": {name: times.auto_to_better for name, times in results.mapped.items()},
        "thread_per_row_to_auto": {shape: times.thread_per_row_to_auto for shape, times in shapes},
        "auto_to_copy": {shape: times.auto_to_copy for shape, times in shapes},
        "original_to_port": {form: times.original_to_port for form, times in forms},
    }
    shares = {name: results.roofline_shares(name) for name in results.bounds}
    by_part = {"roofline_shares": shares, "chain_ratios": chains, "nested_ratios": nested}
    return json.dumps({**asdict(results), **derived, **by_part}, indent=1) + "\n"


def as_svg(results: Results) -> str:
    ratio = f"{LABELS[Version.PORT]} / {LABELS[Version.TUNED]}"
    series = {MEASURES[each]: results.ratios(each)[ratio] for each in ("with_copies", "kernel")}
    return ratio_chart(f"{ratio}: left of 1, the port is faster", series)


def as_markdown(results: Results) -> str:
    gpu = f"{results.gpu}; " if results.gpu else ""
    parts = [f"{gpu}{results.cpu}, {results.cores} cores."]
    for measure, title in MEASURES.items():
        if results.times and results.compared(measure):
            parts += [f"### {title} (ms)", _times_table(results, measure)]
    if results.has_chart:
        parts.append(f"![Each port's time over the hand-tuned version's]({CHART})")
    if results.bounds:
        rates = (f"{kind} {_figure(rate, 1e-12)}" for kind, rate in results.fma_rates.items())
        ceilings = f"Multiply-adds, in 10¹² operations a second: {', '.join(rates)}."
        parts += ["### Share of the roofline", ceilings, _roofline_table(results)]
    if results.copy_bandwidth:
        parts += ["### Bandwidth", _bandwidth_table(results, results.copy_bandwidth)]
    if results.patterns:
        parts += ["### Patterns, kernel time (µs)", _patterns_table(results)]
    if results.stages:
        parts += ["### Four stages, time with copies (ms)", _stages_table(results.stages)]
    if results.two_chains:
        parts += ["### Two chains, time with copies (ms)", _two_chains_table(results.two_chains)]
    if results.tiny_kernels:
        parts += ["### Tiny kernels", _tiny_kernels_table(results.tiny_kernels)]
    if results.mapped:
        parts += ["### Mappings, one call on the device (µs)", _mappings_table(results.mapped)]
    if results.ragged_rows:
        parts += ["### Ragged rows, one call on the device (µs)", _rows_table(results.ragged_rows)]
    if results.small_calls:
        parts += ["### Small calls, the whole loop (ms)", _small_calls_table(results.small_calls)]
    if results.failures:
        parts += ["### Failures", "\n".join(f"- {failure}" for failure in results.failures)]
    return "\n\n".join(parts) + "\n"


def _times_table(results: Results, measure: str) -> str:
    versions, ratios = results.compared(measure), results.ratios(measure)
    rows = []
    for name, size in results.sizes.items():
        times = [_figure(results.seconds(name, version, measure), 1e3) for version in versions]
        rows.append([name, size, *times, *(_figure(column[name]) for column in ratios.values())])
    if ratios:
        means = [_figure(column["geometric mean"]) for column in ratios.values()]
        rows.append(["geometric mean", "", *("" for _ in versions), *means])
    return _table(["program", "size", *(LABELS[version] for version in versions), *ratios], rows)


def _roofline_table(results: Results) -> str:
    rows = []
    for name, (least, ceiling) in results.bounds.items():
        shares = results.roofline_shares(name).values()
        cells = [f"{share:.1%}" if share else _figure(None) for share in shares]
        rows.append([name, ceiling, _figure(least, 1e3), *cells])
    labels = [LABELS[version] for version in results.compared("kernel")]
    return _table(["program", "ceiling", "least time (ms)", *labels], rows)


def _bandwidth_table(results: Results, copy: float) -> str:
    rows = [["copy on the device, read plus written", _figure(copy, 1e-9), "100%"]]
    for name, share in results.copy_shares.items():
        rate = results.kernel_bandwidths[name]
        rows.append([f"ported {name}", _figure(rate, 1e-9), f"{share:.0%}"])
    if rates := results.upload_rates:
        rows.append([f"1 GiB upload, median of {len(rates)}", _figure(median(rates), 1e-9), ""])
        rows.append(["1 GiB upload, the first", _figure(rates[0], 1e-9), ""])
    return _table(["transfer", "GB/s", "share of the copy"], rows)


def _patterns_table(results: Results) -> str:
    rows = [
        [name, _figure(times.port, 1e6), _figure(times.library, 1e6), _figure(times.port / times.library)]
        for name, times in results.patterns.items()
    ]
    return _table(["pattern", "port", "library", "port / library"], rows)


def _stages_table(stages: Stages) -> str:
    cells = {
        "copies around every loop": _figure(stages.copies.with_copies, 1e3),
        "port": _figure(stages.port.with_copies, 1e3),
        "hand-tuned": _figure(stages.tuned.with_copies if stages.tuned else None, 1e3),
        "copies / port": _figure(stages.copies_to_port),
        "port / hand-tuned": _figure(stages.port_to_tuned),
    }
    return _probe_table("stages", cells)


def _two_chains_table(two: TwoChains) -> str:
    cells = {
        "A": _figure(two.a.with_copies, 1e3),
        "B": _figure(two.b.with_copies, 1e3),
        "together": _figure(two.together.with_copies, 1e3),
        "together / (A + B)": _figure(two.together_to_sum),
        "streams": str(two.together.streams),
    }
    return _probe_table("two_chains", cells)


def _tiny_kernels_table(tiny: PortTimes) -> str:
    cells = {
        "time with copies (ms)": _figure(tiny.with_copies, 1e3),
        "launches": str(tiny.launches),
        "µs a kernel": _figure(tiny.per_kernel, 1e6),
        "graph replays": str(tiny.graph_replays),
    }
    return _probe_table("tiny_kernels", cells)


def _mappings_table(mapped: Mapping[str, MappedTimes]) -> str:
    rows = [
        [
            name,
            *(_figure(times.call[mapping], 1e6) for mapping in LoopMapping),
            _figure(times.auto_to_better),
            f"{times.child_launches[LoopMapping.CHILD]:.0f}",
        ]
        for name, times in mapped.items()
    ]
    return _table(["case", *LoopMapping, "auto / the better", "child launches"], rows)


def _rows_table(shapes: Mapping[str, RaggedRows]) -> str:
    rows = [
        [
            shape,
            str(times.rows),
            str(times.items),
            *(_figure(each, 1e6) for each in (times.port.auto, times.thread_per_row, times.copy)),
            _figure(times.thread_per_row_to_auto),
            _figure(times.auto_to_copy),
        ]
        for shape, times in shapes.items()
    ]
    header = ["shape", "rows", "items", "auto", "thread per row", "copy"]
    return _table([*header, "thread per row / auto", "auto / copy"], rows)


def _small_calls_table(forms: Mapping[str, SmallCalls]) -> str:
    rows = [
        [form, _figure(each.original, 1e3), _figure(each.port, 1e3), _figure(each.original_to_port)]
        for form, each in forms.items()
    ]
    return _table(["form", "original", "port", "original / port"], rows)


def _probe_table(name: str, cells: Mapping[str, str]) -> str:
    return _table(["probe", *cells], [[name, *cells.values()]])


def _figure(value: float | None, scale: float = 1) -> str:
    """Return at least three significant digits, or a dash for what was not measured."""
    if value is None:
        return "–"
    scaled = value * scale
    return f"{scaled:.{sum(scaled < limit for limit in (100, 10, 1))}f}"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    rule = ["---", *("---:" for _ in header[1:])]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
