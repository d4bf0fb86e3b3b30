#!/usr/bin/env python3
"""Times unchanged programs under the driver alone and under `ptxjit exec`, and checks their output.

It runs in the folder that `make programs-bundle` fills, on a machine with a GPU, the CUDA 13
toolkit, NumPy, and for the part `frameworks`, PyTorch, JAX, CuPy and Numba.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import backend_ops
from measure import HERE, PTXJIT, Failed, Program, Way, under_exec

CUDA = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
PROMPT = "The quick brown fox jumps over the lazy dog, and then it runs far away"
EXEC = Way(under_exec())
missed: list[str] = []
# Other builds of the command, to hold this one against.
others: list[str] = []


def tell(what: str, figures: str, target: str, met: bool) -> None:
    print(f"{what}: {figures} (target {target}: {'met' if met else 'MISSED'})", flush=True)
    if not met:
        missed.append(what)


def tell_gain(what: str, peer: float, ours: float, least: float) -> None:
    figures = f"{peer:.3f} s, under exec {ours:.3f} s, {peer / ours:.2f} times as fast"
    tell(what, figures, f"at least {least:.3g}", peer / ours >= least)


def quietly(*command: str | Path) -> str:
    ran = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if ran.returncode != 0:
        raise Failed(f"{command} failed:\n{ran.stderr[-2000:]}")
    return ran.stdout


def unpack(name: str, work: Path) -> Path:
    if not (work / name).exists():
        shutil.unpack_archive(HERE / f"{name}.tar.xz", work / name)
    return work / name


def describe(report: Path) -> None:
    events = [json.loads(line) for line in report.read_text().splitlines()]
    for what, chosen in {
        "loads passed on": [each for each in events if each.get("action") == "passed"],
        "loads sliced": [each for each in events if each.get("action") == "lazy"],
        "units waited for": [each for each in events if each["event"] == "use" and each["ms"]],
        "units from a helper": [each for each in events if each.get("ahead")],
    }.items():
        times = [each["ms"] for each in chosen]
        print(f"    {len(times)} {what}: {sum(times):.0f} ms, the longest {max(times, default=0):.0f} ms")


def compare_with(other: str, program: Program, folder: Path) -> None:
    """Each build has caches of its own, which one run fills."""
    warm = [
        Way(under_exec(ptxjit=each), folder / f"driver{index}", folder / f"disk{index}")
        for index, each in enumerate((other, PTXJIT))
    ]
    program.medians(1, *warm)
    for what, samples, ways in ("cold", 3, [Way(each.prefix) for each in warm]), ("warm", 7, warm):
        theirs, ours = program.medians(samples, *ways)
        tell_gain(f"{program.name}, {what}, against {other}", theirs, ours, 1 / 1.05)


def cold(program: Program, least: float) -> tuple[float, Way, Way, Path]:
    """Gives the cold time under exec, the two ways with their caches now warm, and a report."""
    folder = Path(tempfile.mkdtemp(dir=program.work))
    warm_driver, warm_exec = Way((), folder / "plain"), Way(under_exec(), folder / "exec", folder / "disk")
    # This first run also reads the program's files, which the driver's run should not pay for.
    first = program.run(Way(under_exec("--report", folder / "report"), folder / "exec", folder / "disk"))
    driver, [ours] = program.run(warm_driver), program.medians(3, EXEC)
    tell_gain(f"{program.name}, cold", driver, ours, least)
    print(f"    a first run, with a report, took {first:.3f} s:")
    describe(folder / "report")
    for other in others:
        compare_with(other, program, folder)
    return ours, warm_driver, warm_exec, folder / "report"


def llama(work: Path) -> None:
    folder = unpack("llama", work)
    model = work / "model.gguf"
    vocabulary = folder / "ggml-vocab-llama-spm.gguf"
    quietly(sys.executable, HERE / "scripts/random_gguf.py", vocabulary, work / "f16.gguf")
    quietly(folder / "quantize", work / "f16.gguf", model)
    program = Program("llama.cpp", [folder / "simple", "-m", model, "-n", "8", PROMPT], work)

    ours, warm_driver, warm_exec, report = cold(program, 25)
    split = program.run(Way(["env", f"LD_PRELOAD={HERE / 'libsplit-compile.so'}"]))
    tell_gain("llama.cpp, cold, with split compile", split, ours, 6)
    cache = work / "disk-cache"
    print("   ", quietly(PTXJIT, "cache", "warm", report, "--cache-dir", cache, "--ptxas", CUDA / "bin/ptxas"), end="")
    driver, ours, from_disk = program.medians(9, warm_driver, warm_exec, Way(under_exec(), None, cache))
    tell_gain("llama.cpp, warm", driver, ours, 1)
    tell_gain("llama.cpp, warm, against the disk cache alone", driver, from_disk, 1 / 1.25)


def ctranslate2(work: Path) -> None:
    unpack("ctranslate2", work)
    # It asks for CUDA 12's cuBLAS, and 13's serves.
    (work / "ctranslate2/libcublas.so.12").symlink_to(CUDA / "lib64/libcublas.so.13")
    script, model = HERE / "scripts/ctranslate2_generate.py", work / "decoder"
    quietly(sys.executable, script, "make", model)
    command: list[str | Path] = [sys.executable, script, "cuda", model]
    cold(Program("CTranslate2", command, work, lambda errors: float(errors.split()[-2])), 15)


def candle(work: Path) -> None:
    cold(Program("candle", [unpack("small", work) / "candle-block"], work), 10)


def extremes(work: Path) -> None:
    folder = unpack("small", work)
    for module in folder / "unary.ptx", folder / "quantized.ptx":
        names = [kernel["name"] for kernel in json.loads(quietly(PTXJIT, "inspect", "--json", module))["kernels"]]
        cold(Program(f"every kernel of {module.name}", [folder / "every-kernel", module, *names], work), 4)
    driver, ours = Program("tiny kernels", [folder / "tiny-kernels"], work).medians(11, Way(), EXEC)
    tell_gain("tiny kernels, cold", driver, ours, 1 / 1.05)


def linked(work: Path) -> None:
    cold(Program("four device-linked pieces", [unpack("small", work) / "linked"], work), 3)


def openmm(work: Path) -> None:
    """Its own cache of PTX is full in every run, so that cold is about the driver's compiles alone."""
    folder = unpack("openmm", work)
    settings = [f"PYTHONPATH={folder}", f"TMPDIR={tempfile.mkdtemp(dir=work)}"]
    program = Program("OpenMM", ["env", *settings, sys.executable, HERE / "scripts/openmm_water.py"], work)
    program.run(Way())
    _, warm_driver, warm_exec, _ = cold(program, 1)
    driver, ours = program.medians(7, warm_driver, warm_exec)
    figures = f"{driver:.3f} s, under exec {ours:.3f} s"
    tell("OpenMM, warm", figures, "at most 5% or 30 ms later", ours <= max(driver * 1.05, driver + 0.03))


def frameworks(work: Path) -> None:
    for name in "torch", "jax", "cupy", "numba":
        program = Program(name, [sys.executable, HERE / f"scripts/with_{name}.py"], work)
        ways = Way((), work / name), Way(under_exec(), work / name)
        program.medians(1, *ways)
        driver, ours = program.medians(11, *ways)
        figures = f"{driver:.3f} s, under exec {ours:.3f} s"
        tell(name, figures, "at most 2% or 20 ms later", ours <= max(driver * 1.02, driver + 0.02))


def operations(work: Path) -> None:
    passed, failed = backend_ops.run(unpack("llama", work) / "test-backend-ops", work)
    figures = f"{passed} cases pass, and {len(failed)} fail only under exec"
    tell("test-backend-ops", figures, "at least 2000, and none", passed >= 2000 and not failed)
    for case in sorted(failed)[:10]:
        print("   ", case)


PARTS: dict[str, Callable[[Path], None]] = {
    part.__name__: part
    for part in (llama, ctranslate2, candle, extremes, linked, openmm, frameworks, operations)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; all by default")
    parser.add_argument("--against", metavar="PTXJIT", help="also time this other build of the command")
    arguments = parser.parse_args()
    parts = arguments.parts or list(PARTS)
    others.extend([arguments.against] if arguments.against else [])
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    gpu = quietly("nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader").strip()
    print(f"{gpu}, {len(os.sched_getaffinity(0))} cores", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        own = f"{work / 'llama'}:{work / 'ctranslate2'}"
        os.environ["PYTHONPATH"] = own
        os.environ["LD_LIBRARY_PATH"] = f"{own}:{os.environ.get('LD_LIBRARY_PATH') or CUDA / 'lib64'}"
        os.environ["XDG_CACHE_HOME"] = str(work)
        for variable in "CUDA_CACHE_DISABLE", "CUDA_MODULE_LOADING", "PTXJIT_CACHE_DISABLE":
            os.environ.pop(variable, None)
        for part in parts:
            try:
                PARTS[part](work)
            except Failed as failure:
                print(failure, flush=True)
                missed.append(part)
    if missed:
        sys.exit(f"missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
