#!/usr/bin/env python3
"""Checks that `ptxjit compile` makes of real .cu files what nvcc does, and then caches them."""

from __future__ import annotations

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TARGET = "sm_90"
CUTE_GEMM = Path(__file__).resolve().parents[1] / "real/cute_gemm.cu"

# What each project's own build gives nvcc.
CANDLE_FLAGS = ("--expt-relaxed-constexpr", "-std=c++17", "-O3")
GGML_FLAGS = ("-use_fast_math", "-extended-lambda", "-std=c++17")

# Among them are users of CUB, cuBLAS, cooperative groups, tensor cores and quantised types.
GGML_OPERATIONS = """
    acc argmax argsort binbcast concat conv2d convert count-equal cpy cross-entropy-loss cumsum
    gated_delta_net getrows im2col mean mmid norm opt-step-adamw pool2d quantize rope scale set-rows
    softmax solve_tri ssm-scan topk-moe unary upscale wkv
""".split()

QUICK = """
    candle/affine candle/fill candle/sort candle/ternary ggml/argmax ggml/scale ggml/softmax cute_gemm
""".split()

KERNEL = re.compile(r"^(?:\.(?:visible|weak)\s+)?\.entry\s+([\w$]+).*?^}$", re.MULTILINE | re.DOTALL)
REPORT = re.compile(r"^(compiled|from the disk cache,) by (NVRTC|nvcc) ", re.MULTILINE)
WARNING = re.compile(r"^.*\bwarning(?: #\d+-D)?: .*", re.MULTILINE)
# A namespace that nvcc names after the file, with its length as mangled.
FILE_NAMESPACE = re.compile(r"(\d\d)((?:_INTERNAL_|_GLOBAL__N_)\w+)")


class Failure(Exception):
    """A command failed."""


@dataclass(frozen=True)
class Case:
    name: str
    file: Path
    flags: tuple[str, ...]


@dataclass(frozen=True)
class Output:
    ptx: str
    log: str

    def report(self) -> tuple[str, bool]:
        """The compiler that ptxjit names, and whether the code was in the cache."""
        if not (found := REPORT.search(self.log)):
            raise Failure(f"ptxjit did not name its compiler:\n{self.log}")
        return found[2], found[1] != "compiled"


def list_cases(candle: Path, ggml: Path, cutlass: Path) -> Iterator[Case]:
    if not (files := sorted(candle.rglob("*.cu"))):
        sys.exit(f"{candle} has no .cu file")
    for file in files:
        yield Case(f"candle/{file.stem}", file, CANDLE_FLAGS)
    folders = tuple(f"-I{ggml / name}" for name in ("include", "src", "cublas"))
    for name in GGML_OPERATIONS:
        yield Case(f"ggml/{name}", ggml / f"src/ggml-cuda/{name}.cu", GGML_FLAGS + folders)
    yield Case("cute_gemm", CUTE_GEMM, ("--expt-relaxed-constexpr", f"-I{cutlass / 'include'}"))


def compile_to_ptx(command: list[str], work: Path) -> Output:
    output = work / "output.ptx"
    output.unlink(missing_ok=True)
    environment = {**os.environ, "PTXJIT_CACHE_DIR": str(work / "cache")}
    environment.pop("PTXJIT_CACHE_DISABLE", None)
    done = subprocess.run([*command, "-o", output], env=environment, capture_output=True, text=True)
    if done.returncode:
        raise Failure(f"{shlex.join(command)} failed:\n{done.stderr}")
    return Output(output.read_bytes().decode("latin-1"), done.stderr)


def without_hashes(ptx: str) -> str:
    return FILE_NAMESPACE.sub(lambda name: "4file" + without_hashes(name[2][int(name[1]) :]), ptx)


def kernels_in(ptx: str) -> dict[str, str]:
    return {kernel[1]: kernel[0] for kernel in KERNEL.finditer(without_hashes(ptx))}


def kernel_names(ptx: str, compiler: str) -> Counter[str]:
    symbols = "\n".join(kernels_in(ptx))
    names = subprocess.run(["c++filt"], input=symbols, capture_output=True, text=True, check=True).stdout
    if compiler == "NVRTC":  # Its int64_t is a long long.
        names = re.sub(r"\blong long\b", "long", re.sub(r"\b(\d+u?l)l\b", r"\1", names))
    return Counter(names.splitlines())


def differences(what: str, theirs: Counter[str], ours: Counter[str]) -> Iterator[str]:
    yield from (f"missing {what}: {each}" for each in theirs - ours)
    yield from (f"extra {what}: {each}" for each in ours - theirs)


def compare(theirs: Output, ours: Output, again: Output) -> Iterator[str]:
    compiler, _ = ours.report()
    if not (names := kernel_names(theirs.ptx, compiler)):
        yield "nvcc made no kernel, so there is nothing to compare"
    yield from differences("kernel", names, kernel_names(ours.ptx, compiler))
    if compiler == "nvcc":
        bodies = kernels_in(ours.ptx)
        for symbol, body in kernels_in(theirs.ptx).items():
            if bodies.get(symbol, body) != body:
                yield f"other PTX for {symbol}"
        if KERNEL.sub("", without_hashes(theirs.ptx)) != KERNEL.sub("", without_hashes(ours.ptx)):
            yield "other PTX outside the kernels"
        yield from differences("warning", *(Counter(WARNING.findall(each.log)) for each in (theirs, ours)))
    if again.report() != (compiler, True):
        yield f"the second compile was not from the cache:\n{again.log}"
    if again.ptx != ours.ptx:
        yield "the second compile gave other bytes"


def check(case: Case, nvcc: str, ptxjit: str) -> tuple[str, list[str]]:
    """The file's row, and what is wrong."""
    by_nvcc = [nvcc, "-ptx", f"-arch={TARGET}", *case.flags, str(case.file)]
    by_ptxjit = [ptxjit, "compile", "--verbose", "--target", TARGET, *case.flags, str(case.file)]
    try:
        with tempfile.TemporaryDirectory() as work:
            theirs = compile_to_ptx(by_nvcc, Path(work))
            ours, again = (compile_to_ptx(by_ptxjit, Path(work)) for _ in range(2))
        row = f"{len(kernels_in(theirs.ptx)):4} kernels  {ours.report()[0]:5}"
        return row, list(compare(theirs, ours, again))
    except Failure as failure:
        return "", [str(failure)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these rows, such as ggml/rope")
    parser.add_argument("--ptxjit", required=True, help="the command")
    parser.add_argument("--tools", type=Path, required=True, help="a folder with the nvcc that ptxjit finds")
    for project in ("candle", "ggml", "cutlass"):
        parser.add_argument(f"--{project}", type=Path, required=True, help=f"from scripts/fetch-{project}")
    parser.add_argument("--quick", action="store_true", help="a few small files, in under a minute")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()

    cases = {case.name: case for case in list_cases(arguments.candle, arguments.ggml, arguments.cutlass)}
    names = arguments.names or (QUICK if arguments.quick else list(cases))
    if unknown := set(names) - set(cases):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")

    nvcc, failed = str(arguments.tools / "nvcc"), 0
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = pool.map(lambda name: check(cases[name], nvcc, arguments.ptxjit), names)
        for name, (row, problems) in zip(names, results):
            failed += bool(problems)
            verdict = "DIFFERS" if problems else "same"
            print(f"{name:26} {row:19}  {verdict}", *problems, sep="\n    ", flush=True)
    print(f"{len(names) - failed} of {len(names)} files are the same as under nvcc")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
