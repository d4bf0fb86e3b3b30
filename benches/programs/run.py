#!/usr/bin/env python3
"""Times unchanged programs under the driver alone and under `ptxjit exec`, and checks their output.

It runs in the folder that `make programs-bundle` fills, on a machine with a GPU, the CUDA 13
toolkit, NumPy, and for the part `frameworks`, PyTorch, JAX, CuPy and Numba.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import backend_ops
from measure import HERE, PTXJIT, Failed, Program, Way, quietly, under_exec
from starts import EXEC, Starts
from targets import missed, tell, tell_delay, tell_gain

CUDA = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
PROMPT = "The quick brown fox jumps over the lazy dog, and then it runs far away"


def unpack(name: str, work: Path) -> Path:
    if not (work / name).exists():
        shutil.unpack_archive(HERE / f"{name}.tar.xz", work / name)
    return work / name


def last_time(errors: str) -> float:
    return float(errors.split()[-2])


def llama_on(build: str, prompt: str, work: Path) -> Program:
    own, model = unpack("llama", work), work / "model.gguf"
    if not model.exists():
        vocabulary = own / "ggml-vocab-llama-spm.gguf"
        quietly(sys.executable, HERE / "scripts/random_gguf.py", vocabulary, work / "f16.gguf")
        quietly(own / "quantize", work / "f16.gguf", model)
    simple = own / "simple" if build == "llama" else unpack(build, work) / "bin/llama-simple"
    return Program(build, [simple, "-m", model, "-n", "8", prompt], work)


def time_llama(build: str, other_build: str, work: Path, release: str | None) -> None:
    starts = Starts(llama_on(build, PROMPT, work), release)
    starts.cold(25)
    starts.summary()
    cache = starts.folder / "warmed"
    ptxas = CUDA / "bin/ptxas"
    print("   ", quietly(PTXJIT, "cache", "warm", starts.profile, "--cache-dir", cache, "--ptxas", ptxas), end="")
    driver, warm, from_disk = starts.warm(Way(under_exec(), None, cache))
    tell_delay(f"{build}, warm", driver, warm)
    tell_gain(f"{build}, warm, against the disk cache alone", driver, from_disk, 1 / 1.25)

    starts.with_profile(50, 2.5, warm)
    four_cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:4]))
    starts.against_release("with a profile on 4 cores", starts.profiled, 1.8, ("taskset", "-c", four_cores))
    other = starts.folder / "other"
    llama_on(other_build, PROMPT, work).run(Way(under_exec("--profile", other)))
    # Each run gets a new copy, since it adds its own kernels.
    copied = ["sh", "-c", 'cp "$0" "$0.copy" && exec "$@"', str(other), *under_exec("--profile", f"{other}.copy")]
    starts.against_release(f"with the profile of {other_build}", Way(copied), 2)

    if starts.release:
        theirs, ours = llama_on(build, " ".join([PROMPT] * 40), work).medians(2, starts.release, EXEC)
        tell_gain(f"{build} on a long prompt, cold, against the release", theirs, ours, 1.2)
    starts.eight_copies()


def llama(work: Path, release: str | None) -> None:
    time_llama("llama", "conda-llama", work, release)


def conda_llama(work: Path, release: str | None) -> None:
    time_llama("conda-llama", "llama", work, release)


def split(work: Path, _release: str | None) -> None:
    program = llama_on("llama", PROMPT, work)
    ours = program.medians(3, EXEC)[0]
    theirs = program.run(Way(["env", f"LD_PRELOAD={HERE / 'libsplit-compile.so'}"]))
    tell_gain("llama, cold, against the driver's split compile", theirs, ours, 6)


def ctranslate2(work: Path, release: str | None) -> None:
    unpack("ctranslate2", work)
    # It asks for CUDA 12's cuBLAS, and 13's serves.
    (work / "ctranslate2/libcublas.so.12").symlink_to(CUDA / "lib64/libcublas.so.13")
    script, model = HERE / "scripts/ctranslate2_generate.py", work / "decoder"
    quietly(sys.executable, script, "make", model)
    starts = Starts(Program("CTranslate2", [sys.executable, script, "cuda", model], work, last_time), release)
    starts.cold(15)
    driver, warm = starts.warm()
    tell_delay("CTranslate2, warm", driver, warm)
    starts.with_profile(25, 1.6, warm)


def candle(work: Path, release: str | None) -> None:
    starts = Starts(Program("candle", [unpack("small", work) / "candle-block"], work), release)
    starts.cold(10)
    driver, warm = starts.warm()
    tell_delay("candle, warm", driver, warm)
    starts.halve_the_wait()
    print(f"    with a profile it takes {starts.program.medians(3, starts.profiled)[0]:.3f} s")


def extremes(work: Path, release: str | None) -> None:
    folder = unpack("small", work)
    for module, least in (folder / "unary.ptx", 4.5), (folder / "quantized.ptx", 4):
        names = [kernel["name"] for kernel in json.loads(quietly(PTXJIT, "inspect", "--json", module))["kernels"]]
        starts = Starts(Program(f"every kernel of {module.name}", [folder / "every-kernel", module, *names], work), release)
        starts.cold(least)
        driver, warm = starts.warm()
        tell_delay(f"{starts.name}, warm", driver, warm)
    driver, ours = Program("tiny kernels", [folder / "tiny-kernels"], work).medians(11, Way(), EXEC)
    tell_delay("tiny kernels, cold", driver, ours)


def linked(work: Path, release: str | None) -> None:
    starts = Starts(Program("four device-linked pieces", [unpack("small", work) / "linked"], work), release)
    starts.cold(3)
    driver, warm = starts.warm()
    tell_delay(f"{starts.name}, warm", driver, warm)


def openmm(work: Path, release: str | None) -> None:
    """Its own cache of PTX is full in every run, so that cold is about the driver's compiles alone."""
    folder = unpack("openmm", work)
    settings = [f"PYTHONPATH={folder}", f"TMPDIR={tempfile.mkdtemp(dir=work)}"]
    program = Program("OpenMM", ["env", *settings, sys.executable, HERE / "scripts/openmm_water.py"], work)
    program.run(Way())
    starts = Starts(program, release)
    starts.cold(1)
    driver, warm = starts.warm()
    tell_delay("OpenMM, warm", driver, warm, percent=5, ms=30)
    starts.halve_the_wait()
    print(f"    with a profile it takes {program.medians(3, starts.profiled)[0]:.3f} s")


def api(work: Path, _release: str | None) -> None:
    folder = unpack("small", work)
    modules = [folder / f"{name}.ptx" for name in ("unary", "binary", "quantized")]
    program = Program("thirty kernels", [folder / "thirty-kernels", *modules], work, last_time)
    profiled = Way(["env", f"PROFILE={work / 'api.profile'}"])
    program.run(profiled)
    without, with_one = program.medians(3, Way(), profiled)
    tell_gain("thirty kernels through the crate, waiting without a profile and with one", without, with_one, 2)


def frameworks(work: Path, _release: str | None) -> None:
    for name in "torch", "jax", "cupy", "numba":
        program = Program(name, [sys.executable, HERE / f"scripts/with_{name}.py"], work)
        ways = Way((), work / name), Way(under_exec(), work / name, work / f"{name}-disk")
        program.medians(1, *ways)
        driver, ours = program.medians(5, *ways)
        tell_delay(name, driver, ours)


def operations(work: Path, _release: str | None) -> None:
    passed, failed = backend_ops.run(unpack("llama", work) / "test-backend-ops", work)
    figures = f"{passed} cases pass, and {len(failed)} fail only under exec"
    tell("test-backend-ops", figures, "at least 2000, and none", passed >= 2000 and not failed)
    for case in sorted(failed)[:10]:
        print("   ", case)


PARTS: dict[str, Callable[[Path, str | None], None]] = {
    part.__name__: part
    for part in (llama, conda_llama, split, ctranslate2, candle, extremes, linked, openmm, api, frameworks, operations)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; all by default")
    parser.add_argument("--against", metavar="PTXJIT", help="also time this build of the command, as the release")
    arguments = parser.parse_args()
    parts = arguments.parts or list(PARTS)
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
                PARTS[part](work, arguments.against)
            except Failed as failure:
                print(failure, flush=True)
                missed.append(part)
    if missed:
        sys.exit(f"missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
