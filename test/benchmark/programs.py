"""The benchmark's programs, and how each version's source derives from the original."""

import re
from dataclasses import dataclass
from enum import StrEnum

from commands import Failure


class Version(StrEnum):
    SEQUENTIAL = "sequential"
    OPENMP = "openmp"
    TUNED = "tuned"
    PORT = "port"


class Part(StrEnum):
    PROGRAMS = "programs"
    BANDWIDTH = "bandwidth"
    PATTERNS = "patterns"
    CHAINS = "chains"
    NESTED = "nested"


class LoopMapping(StrEnum):
    """A value of cuport's --mapping."""

    AUTO = "auto"
    FLATTEN = "flatten"
    CHILD = "child"


STATIC = "parallel for schedule(static)"


@dataclass(frozen=True)
class Program:
    """A corpus program. Each text quoted from it must occur there exactly once."""

    name: str
    # The functions that cuport may port.
    functions: tuple[str, ...]
    # The main computation: the statements of `main` that are timed. "..." skips some.
    hot: str
    # What the hand-tuned version runs in their place.
    tuned_call: str
    # Its folder in the corpus.
    folder: str = "nests"
    # The OpenMP directive, if any, for each loop that is marked "EXPECT parallel".
    openmp: tuple[str | None, ...] = (STATIC,)
    # Replacements without which those directives would be wrong.
    openmp_edits: tuple[tuple[str, str], ...] = ()
    uses_cublas: bool = False

    def source(self, original: str, version: Version) -> str:
        """Return the text of this version, with the clock around its main computation."""
        hot = _find(self.name, original, "(?s:.*?)".join(map(re.escape, self.hot.split("..."))))
        timed = self.tuned_call if version is Version.TUNED else hot
        text = _replace(self.name, original, hot, f"benchmark_mark();\n{timed}\nbenchmark_mark();")
        if version is Version.TUNED:
            text = _start_tuned(self.name, text)
        elif version is Version.OPENMP:
            text = self._with_openmp(text)
        return '#include "timer.h"\n' + re.sub(r" *// EXPECT \w+", "", text)

    def large_size(self, original: str) -> str:
        return _find(self.name, original, r"(?<=^// LARGE )\d+")

    def _with_openmp(self, text: str) -> str:
        lines = text.split("\n")
        marked = [at for at, line in enumerate(lines) if line.endswith("// EXPECT parallel")]
        if len(marked) != len(self.openmp):
            raise Failure(f"{self.name}.cpp must mark {len(self.openmp)} of its loops as parallel")
        for at, directive in zip(marked, self.openmp, strict=True):
            if directive:
                lines[at] = f"#pragma omp {directive}\n{lines[at]}"
        text = "\n".join(lines)
        for old, new in self.openmp_edits:
            text = _replace(self.name, text, old, new)
        return text


def _find(name: str, text: str, pattern: str) -> str:
    found = re.search(pattern, text, re.MULTILINE)
    if not found:
        raise Failure(f"{name}.cpp has no match for {pattern!r}")
    return found[0]


def _replace(name: str, text: str, old: str, new: str) -> str:
    if text.count(old) != 1:
        raise Failure(f"{name}.cpp must contain {old!r} exactly once")
    return text.replace(old, new)


def _start_tuned(name: str, text: str) -> str:
    opening = _find(name, text, r"^int main\(.*\)\s*\{")
    return '#include "tuned.h"\n' + _replace(name, text, opening, f"{opening}\ntuned::start_up();")


# Parts of min_max_argmax. It prints as it goes, so each version's time includes twelve short lines.
TRIALS = r"""for (int trial = 0; trial < 12; trial++) {
        const Summary s = summarise(counts, 1000 - 10 * trial);
        ...
        std::printf("\n");
    }"""
TUNED_TRIALS = r"""tuned::question asked[12];
tuned::answer answers[12];
for (int t = 0; t < 12; t++)
    asked[t] = {1000 - 10 * t, 0.01 * (t + 1), 0.5, {80 * t, 500, 300, 700, 1000 - 70 * t, 250}};
tuned::min_max_argmax(counts.data(), records, asked, answers, 12);
for (const tuned::answer& a : answers) {
    std::printf("%d..%d first top %ld saturated %ld bits %u dead %d match %ld loudest %.10g power",
                a.lowest, a.highest, a.where_highest, a.saturated, a.bits_seen, a.any_dead,
                a.match, a.loudest);
    for (double p : a.power) std::printf(" %.10g", p);
    std::printf("\n");
}"""
MERGE_SUMMARIES = """Summary merged(const Summary& a, const Summary& b) {
    const bool first = a.highest != b.highest ? a.highest > b.highest
                                              : a.where_highest < b.where_highest;
    const Summary& top = first ? a : b;
    return {std::min(a.lowest, b.lowest), top.highest, top.where_highest,
            a.saturated + b.saturated, a.bits_seen | b.bits_seen, a.any_dead || b.any_dead};
}
#pragma omp declare reduction(merge: Summary: omp_out = merged(omp_out, omp_in))"""

PROGRAMS = {
    program.name: program
    for program in (
        Program(
            "heat2d_swap",
            functions=("diffuse", "insulate"),
            hot="for (int step = 0; step < nsteps; step++) {\n"
            "        diffuse(u, unew, nx, ny, 0.2);\n"
            "        insulate(unew, nx, ny);\n"
            "        std::swap(u, unew);\n"
            "    }",
            tuned_call="tuned::heat2d_swap(u, nx, ny, 0.2, nsteps);",
        ),
        Program(
            "stencil3d_7pt",
            functions=("sweep",),
            hot="for (int pass = 0; pass < 50; ++pass) {\n"
            "        sweep(box, rhs, a, b);\n"
            "        sweep(box, rhs, b, a);\n"
            "    }",
            tuned_call="tuned::stencil3d_7pt(rhs.data(), a.data(), box.nx, box.ny, box.nz, 50);",
        ),
        Program(
            "matmul_ikj",
            functions=("gemm",),
            hot="gemm(m, n, p, 1.25, A, lda, B, ldb, 0.5, C, ldc);",
            tuned_call="tuned::matmul_ikj(m, n, p, 1.25, A, lda, B, ldb, 0.5, C, ldc);",
            uses_cublas=True,
        ),
        Program(
            "mandelbrot_escape",
            functions=("render",),
            hot="render(Window{-2.1, 0.7, -0.83, 1.07}, w, h, 250, &shade[0]);",
            tuned_call="tuned::mandelbrot_escape({-2.1, 0.7, -0.83, 1.07}, w, h, 250, &shade[0]);",
            openmp=("parallel for schedule(dynamic) private(pixel)",),
            openmp_edits=(("double ci = win.top", "pixel = row * w;\ndouble ci = win.top"),),
        ),
        Program(
            "convolve_bytes",
            functions=("convolve",),
            hot="convolve(photo.data(), soft.data(), width, height, pitch, 3, BLUR, 2);\n"
            "    convolve(soft.data(), crisp.data(), width, height, pitch, 3, sharpen, 1);",
            tuned_call="tuned::convolve_bytes(photo.data(), soft.data(), crisp.data(),"
            " width, height, pitch, BLUR, sharpen);",
        ),
        Program(
            "floyd_warshall",
            functions=("shortest_paths",),
            hot="shortest_paths(n, dist, next);",
            tuned_call="tuned::floyd_warshall(n, dist.data(), next.data());",
        ),
        Program(
            "converge_on_residual",
            folder="chains",
            functions=("sweep", "residual", "solve"),
            hot="const int sweeps = solve(u, source, n, 1e-6, 2000);",
            tuned_call="const int sweeps ="
            " tuned::converge_on_residual(u.data(), source.data(), n, kLoss, 1e-6, 2000);",
            openmp=(STATIC, None, f"{STATIC} reduction(max: worst)", None),
        ),
        Program(
            "lu_triangular",
            functions=("lu_factor", "lu_solve"),
            hot="if (int info = lu_factor(a.data(), n)) {\n"
            '        printf("singular at %d\\n", info);\n'
            "        return 1;\n"
            "    }\n"
            "    lu_solve(a.data(), n, b.data(), nrhs);",
            tuned_call="tuned::lu_triangular(a.data(), n, b.data(), nrhs);",
            openmp=(f"{STATIC} private(j)", f"{STATIC} private(i, j, s)"),
            uses_cublas=True,
        ),
        Program(
            "adi_tridiagonal",
            functions=("thomas", "solve_rows", "solve_columns"),
            hot="for (int step = 0; step < 30; ++step) {\n"
            "        solve_rows(r, u, v, work, nx, ny);\n"
            "        solve_columns(r, v, u, work, nx, ny);\n"
            "    }",
            tuned_call="tuned::adi_tridiagonal(r.data(), u.data(), nx, ny, 30);",
            # A static schedule gives a thread the same columns in every row, so none need wait.
            openmp=(STATIC, "for schedule(static) nowait", "for schedule(static) nowait"),
            openmp_edits=(
                ("for (int j = 1;", "#pragma omp parallel\nfor (int j = 1;"),
                ("for (int j = ny - 2;", "#pragma omp parallel\nfor (int j = ny - 2;"),
            ),
        ),
        Program(
            "transpose_tiled",
            functions=("transpose", "transpose_square"),
            hot="for (int round = 0; round < 13; ++round) {\n"
            "        transpose(a.data(), b.data(), rows, cols);\n"
            "        transpose_square(b.data(), rows - round, rows);\n"
            "        transpose(b.data(), a.data(), cols, rows);\n"
            "    }",
            tuned_call="tuned::transpose_tiled(a.data(), b.data(), rows, cols, 13);",
            openmp=(STATIC, "parallel for schedule(dynamic, 16)"),
        ),
        Program(
            "nbody_aos",
            functions=("kick", "drift"),
            hot="for (int step = 0; step < 10; step++) {\n"
            "        kick(bodies, 0.01);\n"
            "        drift(bodies.data(), n, 0.01);\n"
            "    }",
            tuned_call="static_assert(sizeof(Body) == sizeof(tuned::body));\n"
            "tuned::nbody_aos(reinterpret_cast<tuned::body *>(bodies.data()),"
            " n, G, SOFTENING, 0.01, 10);",
            openmp=(STATIC, STATIC),
        ),
        Program(
            "histogram_scatter",
            folder="idioms",
            functions=("pairCounts", "deposit"),
            hot="pairCounts(cat, 200000, bins);\n  deposit(cat, m, mesh.data(), members.data());",
            tuned_call="tuned::histogram_scatter("
            "{cat.x.data(), cat.y.data(), cat.mass.data(), n, kBox},"
            " 200000, bins.data(), bins.size(), m, mesh.data(), members.data());",
            openmp=(
                "parallel for schedule(dynamic, 16) reduction(+: counts[:bins.size()])",
                f"{STATIC} reduction(+: mesh[:m * m], members[:m * m])",
            ),
            openmp_edits=(
                ("& bins) {", "& bins) {\nstd::uint64_t* counts = bins.data();"),
                ("++bins[b];", "++counts[b];"),
            ),
        ),
        Program(
            "csr_power_law",
            folder="nested",
            functions=("multiply",),
            hot="for (int round = 0; round < 40; ++round) {\n"
            "        multiply(m, x, bias, y);\n"
            "        x.swap(y);\n"
            "    }",
            tuned_call="tuned::csr_power_law(n, m.start.data(), m.column.data(), m.value.data(),"
            " bias.data(), x.data(), 40);",
            openmp=("parallel for schedule(dynamic, 256)", None),
        ),
        Program(
            "many_outer_tiny_inner",
            folder="nested",
            functions=("relax",),
            hot="for (int pass = 0; pass < 10; ++pass) {\n"
            "        relax(mesh, links, spare);\n"
            "        relax(spare, links, mesh);\n"
            "    }",
            tuned_call="static_assert(sizeof(Links) == sizeof(tuned::links));\n"
            "tuned::many_outer_tiny_inner(reinterpret_cast<double *>(mesh.data()),"
            " reinterpret_cast<tuned::links *>(links.data()), n, 10);",
        ),
        Program(
            "min_max_argmax",
            folder="idioms",
            functions=("summarise", "channel_power", "closest_record"),
            hot=TRIALS,
            tuned_call=TUNED_TRIALS,
            openmp=(
                f"{STATIC} reduction(merge: s)",
                f"{STATIC} reduction(+: power[:CHANNELS]) reduction(max: loudest)",
                f"{STATIC} reduction(min: best_cost)",
            ),
            openmp_edits=(
                ("Summary summarise(", f"{MERGE_SUMMARIES}\nSummary summarise("),
                # The cost and the record share one number, so that ties go to the first.
                (
                    "if (cost < best_cost) best_cost = cost, best = r;",
                    "best_cost = std::min(best_cost, cost << 32 | r);",
                ),
                ("return best;", "return best_cost & 0xffffffff;"),
            ),
        ),
        Program(
            "work_around_inner",
            folder="nested",
            functions=("soften",),
            hot="for (int round = 0; round < 8; ++round)"
            " soften(scores.data(), prob.data(), heat.data(), entropy.data(), rows, cols);",
            tuned_call="tuned::work_around_inner(scores.data(), prob.data(), heat.data(),"
            " entropy.data(), rows, cols, 8);",
            openmp=(STATIC, None, None, None),
        ),
        Program(
            "four_funcs",
            folder="chains",
            functions=("Func1", "Func2", "Func3", "Func4", "func"),
            hot="for (int pass = 0; pass < 6; pass++)\n        func(signal.data(),"
            " shaped.data(), smooth.data(), level.data(), gain.data(), n, pass);",
            tuned_call="tuned::four_funcs(signal.data(), gain.data(), n, BANDS, 6);",
            openmp=(STATIC, STATIC, STATIC, None, STATIC),
        ),
        Program(
            "stage_diamond",
            folder="chains",
            functions=("denoise", "edges", "texture", "blend"),
            hot="denoise(photo.data(), clean.data(), w, h);\n"
            "    edges(clean.data(), edgeMap.data(), w, h);\n"
            "    texture(clean.data(), textureMap.data(), w, h);\n"
            "    blend(edgeMap.data(), textureMap.data(), saliency.data(), count, 0.375f);",
            tuned_call="tuned::stage_diamond(photo.data(), saliency.data(), w, h, 0.375f);",
            openmp=(STATIC, None, STATIC, None, STATIC, None, STATIC),
        ),
    )
}


@dataclass(frozen=True)
class Probe:
    """A program under probes/, whose port is timed on its own."""

    part: Part
    # The functions that cuport ports.
    functions: tuple[str, ...]
    arguments: tuple[str, ...]
    # The last arguments that choose among the ways in which it can run.
    variants: tuple[str, ...] = ()
    # A statement, and what the hand-tuned version runs in its place.
    tuned_edit: tuple[str, str] | None = None
    # It is ported once for each of these.
    mappings: tuple[LoopMapping, ...] = (LoopMapping.AUTO,)
    # Whether the original is partly CUDA already, and so needs a GPU to run.
    is_cuda: bool = False

    def arguments_for(self, variant: str | None) -> tuple[str, ...]:
        return (*self.arguments, variant) if variant else self.arguments


STENCIL_SIDE, STENCIL_STEPS = 12001, 6
TRIAD_ELEMENTS, TRIAD_STEPS = 100_000_007, 6
UPLOAD_BYTES, UPLOAD_CALLS = 1 << 30, 5
PATTERN_LENGTH, PATTERN_CALLS = 1 << 27, 5
PATTERN_ARGUMENTS = (str(PATTERN_LENGTH), str(PATTERN_CALLS))
# Each count of calls includes one to warm up.
RAGGED_ITEMS, RAGGED_CALLS = 50_000_000, 6
EXPOSURE_RECEIVERS, EXPOSURE_CALLS = 12007, 2
PROBES = {
    "stencil": Probe(Part.BANDWIDTH, ("relax",), (str(STENCIL_SIDE), str(STENCIL_STEPS))),
    "triad": Probe(Part.BANDWIDTH, ("triad",), (str(TRIAD_ELEMENTS), str(TRIAD_STEPS))),
    "upload": Probe(Part.BANDWIDTH, ("total",), (str(UPLOAD_BYTES), str(UPLOAD_CALLS))),
    "sum": Probe(Part.PATTERNS, ("total",), PATTERN_ARGUMENTS),
    "prefix_sum": Probe(Part.PATTERNS, ("running_totals",), PATTERN_ARGUMENTS),
    "histogram": Probe(Part.PATTERNS, ("count_samples",), PATTERN_ARGUMENTS),
    "product": Probe(Part.PATTERNS, ("multiply",), ("4096", "2")),
    "matrix_vector": Probe(Part.PATTERNS, ("apply",), ("11585", str(PATTERN_CALLS))),
    "stages": Probe(
        Part.CHAINS,
        functions=("shape", "smooth", "measure", "follow", "equalise"),
        arguments=("32768", "30"),
        variants=("chained", "apart"),
        tuned_edit=(
            "equalise(signal, gain, passes);",
            "tuned::stages(signal.data(), gain.data(), bands, width, passes);",
        ),
    ),
    "two_chains": Probe(
        Part.CHAINS,
        functions=("grow", "react", "advance"),
        arguments=("2048", "20000", "8"),
        variants=("a", "b", "both"),
    ),
    "tiny_kernels": Probe(
        Part.CHAINS,
        functions=("find_flux", "conduct", "warm", "simulate"),
        arguments=("1000", "20000"),
    ),
    "ragged_rows": Probe(
        Part.NESTED,
        functions=("sum_rows",),
        arguments=(str(RAGGED_ITEMS), str(RAGGED_CALLS)),
        variants=("uniform", "power-law", "few-and-huge", "many-and-tiny"),
        mappings=tuple(LoopMapping),
    ),
    "double_summation": Probe(
        Part.NESTED,
        functions=("exposure", "field_at"),
        arguments=(str(EXPOSURE_RECEIVERS), str(EXPOSURE_CALLS)),
        mappings=tuple(LoopMapping),
    ),
    "small_calls": Probe(
        Part.NESTED,
        functions=("launch_each", "sum_each"),
        arguments=("256",),
        variants=("launch", "wrapper"),
        is_cuda=True,
    ),
}


def source_suffix(name: str) -> str:
    return ".cu" if name in PROBES and PROBES[name].is_cuda else ".cpp"


def tuned_probe(name: str, original: str) -> str:
    """Return the text of a probe that calls its hand-tuned version."""
    edit = PROBES[name].tuned_edit
    assert edit
    return _start_tuned(name, _replace(name, original, *edit))


def probes_of(*parts: Part) -> list[str]:
    return [name for name, probe in PROBES.items() if probe.part in parts]
