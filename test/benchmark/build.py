"""Building the versions: the ports when packing, and the rest on the machine that runs them."""

import importlib.util
import json
import re
import shutil
import tarfile
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from commands import Failure, call, in_parallel, progress
from programs import (
    PROBES,
    PROGRAMS,
    LoopMapping,
    Part,
    Version,
    probes_of,
    source_suffix,
    tuned_probe,
)

HERE = Path(__file__).resolve().parent
ARCHIVE = "benchmark.tar.xz"
HOST_FLAGS = ("-std=c++20", "-O3", "-march=x86-64-v3")
INCLUDES = (f"-I{HERE / 'support'}", f"-I{HERE / 'tuned'}")
DEFAULT_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Case:
    """A program as its corpus file asks for it to be run."""

    name: str
    size: str
    tolerance: float


@dataclass(frozen=True)
class Pack:
    """A folder with each version's source, the ports' executables, and what was built from them."""

    folder: Path
    cases: list[Case]
    has_ports: bool

    def executable(self, name: str, version: Version) -> Path:
        return self.folder / f"{name}-{version}"

    def source(self, name: str, version: Version) -> Path:
        return self.executable(name, version).with_suffix(source_suffix(name))

    def port(self, name: str, mapping: LoopMapping) -> Path:
        default = self.executable(name, Version.PORT)
        return default if mapping is LoopMapping.AUTO else Path(f"{default}-{mapping}")

    def holds(self, part: Part) -> bool:
        if part is Part.PROGRAMS:
            return bool(self.cases)
        return all(self.executable(name, Version.PORT).exists() for name in probes_of(part))

    def expected_output(self, probe: str, variant: str | None = None) -> Path:
        return self.folder / (f"{probe}-{variant}.expected" if variant else f"{probe}.expected")

    @property
    def tracer(self) -> Path:
        return self.folder / "trace.so"

    @property
    def copy_bandwidth(self) -> Path:
        return self.folder / "copy_bandwidth"

    @property
    def fma_rate(self) -> Path:
        return self.folder / "fma_rate"

    @property
    def direct_calls(self) -> Path:
        return self.folder / "direct_calls"

    @property
    def thread_per_row(self) -> Path:
        return self.folder / "thread_per_row"


def write_pack(
    destination: Path,
    corpus: Path,
    names: Sequence[str],
    probes: Sequence[str],
    cuport: Path | None,
    jobs: int,
) -> None:
    """Archive each version's source and, given `cuport`, the ports in `destination`."""
    (destination / ARCHIVE).unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        pack = Pack(Path(scratch), [], has_ports=cuport is not None)
        for name in names:
            program = PROGRAMS[name]
            original = (corpus / program.folder / f"{name}.cpp").read_text()
            stated = re.search(r"^// TOLERANCE (\S+)", original, re.MULTILINE)
            tolerance = float(stated[1]) if stated else DEFAULT_TOLERANCE
            pack.cases.append(Case(name, program.large_size(original), tolerance))
            for version in Version:
                pack.source(name, version).write_text(program.source(original, version))
        if cuport:
            for name in probes:
                original = (HERE / "probes" / f"{name}{source_suffix(name)}").read_text()
                for version in (Version.SEQUENTIAL, Version.PORT):
                    pack.source(name, version).write_text(original)
                if PROBES[name].tuned_edit:
                    pack.source(name, Version.TUNED).write_text(tuned_probe(name, original))
            ports = [(name, LoopMapping.AUTO) for name in names]
            ports += [(name, mapping) for name in probes for mapping in PROBES[name].mappings]
            in_parallel((partial(_port, pack, cuport, *port) for port in ports), jobs)
            plain = [name for name in probes if not PROBES[name].is_cuda]
            in_parallel((partial(_record_probe, pack, name) for name in plain), jobs)

        manifest = {"cases": [asdict(case) for case in pack.cases], "has_ports": pack.has_ports}
        (pack.folder / "manifest.json").write_text(json.dumps(manifest))
        destination.mkdir(parents=True, exist_ok=True)
        with tarfile.open(destination / ARCHIVE, "w:xz") as archive:
            for file in sorted(pack.folder.iterdir()):
                archive.add(file, file.name)


def read_pack(origin: Path, folder: Path) -> Pack:
    """Unpack the archive in `origin` into `folder`."""
    if not (origin / ARCHIVE).is_file():
        raise Failure(f"{origin} holds no {ARCHIVE}; make one with --pack")
    call(["tar", "-xf", origin / ARCHIVE, "-C", folder, "--no-same-owner"])
    manifest = json.loads((folder / "manifest.json").read_text())
    return Pack(folder, [Case(**case) for case in manifest["cases"]], manifest["has_ports"])


def build_baselines(
    pack: Pack, versions: Sequence[Version], parts: Sequence[Part], jobs: int
) -> None:
    """Build everything but the ports, for this machine's processor and GPU."""
    tasks: list[Callable[[], None]] = []
    if Part.PATTERNS in parts:
        direct = [str(HERE / "probes" / "direct_calls.cu"), *_library("cublas_v2.h", "cublas")]
        tasks.append(partial(_nvcc, pack.direct_calls, *direct))
    if Part.NESTED in parts:
        tasks.append(partial(_nvcc, pack.thread_per_row, HERE / "probes" / "thread_per_row.cu"))
    in_cuda = [name for name in probes_of(*parts) if PROBES[name].is_cuda]
    tasks += [partial(_build_cuda_original, pack, name) for name in in_cuda]
    if Version.TUNED in versions:
        twinned = [name for name in probes_of(*parts) if PROBES[name].tuned_edit]
        names = [*(case.name for case in pack.cases), *twinned]
        tasks += [partial(_build_tuned, pack, name) for name in names]
    if Version.TUNED in versions or Version.PORT in versions:
        tasks.append(partial(_build_tracer, pack))
        tasks.append(partial(_nvcc, pack.copy_bandwidth, HERE / "probes" / "copy_bandwidth.cu"))
        if pack.cases:
            tasks.append(partial(_nvcc, pack.fma_rate, HERE / "probes" / "fma_rate.cu"))
    for version in (Version.SEQUENTIAL, Version.OPENMP):
        if version in versions:
            tasks += [partial(_build_host, pack, case.name, version) for case in pack.cases]
    in_parallel(tasks, jobs)


def _port(pack: Pack, cuport: Path, name: str, mapping: LoopMapping) -> None:
    forced = [] if mapping is LoopMapping.AUTO else [f"--mapping={mapping}"]
    progress(" ".join(["porting", name, *forced]))
    functions = PROGRAMS[name].functions if name in PROGRAMS else PROBES[name].functions
    only = [f"--only={function}" for function in functions]
    source, executable = pack.source(name, Version.PORT), pack.port(name, mapping)
    call([cuport, "build", *only, *forced, "-o", executable, source, "--", *HOST_FLAGS, *INCLUDES])


def _record_probe(pack: Pack, name: str) -> None:
    """Keep what a probe's original prints. Nothing times it, so it need not hold up a GPU."""
    _build_host(pack, name, Version.SEQUENTIAL)
    original = pack.executable(name, Version.SEQUENTIAL)
    for variant in PROBES[name].variants or (None,):
        output = call([original, *PROBES[name].arguments_for(variant)]).stdout
        pack.expected_output(name, variant).write_text(output)
    original.unlink()


def _build_host(pack: Pack, name: str, version: Version) -> None:
    openmp = ["-fopenmp"] if version is Version.OPENMP else []
    source, executable = pack.source(name, version), pack.executable(name, version)
    call(["g++", *HOST_FLAGS, *openmp, *INCLUDES, source, "-o", executable])


def _build_cuda_original(pack: Pack, name: str) -> None:
    _nvcc(pack.executable(name, Version.SEQUENTIAL), pack.source(name, Version.SEQUENTIAL))


def _build_tuned(pack: Pack, name: str) -> None:
    executable = pack.executable(name, Version.TUNED)
    main = executable.with_suffix(".o")
    call(["g++", *HOST_FLAGS, *INCLUDES, "-c", pack.source(name, Version.TUNED), "-o", main])
    uses_cublas = name in PROGRAMS and PROGRAMS[name].uses_cublas
    cublas = _library("cublas_v2.h", "cublas") if uses_cublas else []
    _nvcc(executable, main, HERE / "tuned" / f"{name}.cu", *cublas)


def _build_tracer(pack: Pack) -> None:
    flags = ["-std=c++20", "-O2", "-shared", "-fPIC", f"-I{_toolkit() / 'include'}"]
    cupti = _library("cupti.h", "cupti")
    call(["g++", *flags, HERE / "support" / "trace.cpp", *cupti, "-o", pack.tracer])


def _nvcc(executable: Path, *inputs: str | Path) -> None:
    nvcc = _toolkit() / "bin" / "nvcc"
    call([nvcc, "-std=c++20", "-O3", "-arch=native", *INCLUDES, *inputs, "-o", executable])


def _toolkit() -> Path:
    nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    if not nvcc:
        raise Failure("the GPU versions need nvcc; put it on the PATH")
    return Path(nvcc).resolve().parent.parent


def _library(header: str, name: str) -> list[str]:
    """Return the flags, for g++ or nvcc, that use one of CUDA's shared libraries."""
    roots = [_toolkit(), _toolkit() / "extras" / "CUPTI"]
    if wheels := importlib.util.find_spec("nvidia"):
        for folder in wheels.submodule_search_locations or ():
            roots += sorted(Path(folder).iterdir())
    for root in roots:
        library = min(root.glob(f"lib*/lib{name}.so*"), default=None)
        if library and (root / "include" / header).exists():
            link = ["-Xlinker", str(library), "-Xlinker", f"-rpath={library.parent}"]
            return ["-isystem", str(root / "include"), *link]
    raise Failure(f"{header} and lib{name} are neither in {_toolkit()} nor in NVIDIA's wheels")
