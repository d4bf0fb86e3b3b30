#!/usr/bin/env python3
"""Checks that printing a parsed module is a fixed point, keeps its text, and keeps its cubin."""

from __future__ import annotations

import argparse
import os
import re
import shutil
import sys
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from cubin import compile_module, differences
from elf import Elf
from library import LibraryError
from printer import Printer
from sass import ToolError, Toolkit

STRING_OR_COMMENT = re.compile(rb'("[^"\n]*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
STRING_OR_SPACING = re.compile(rb'("[^"\n]*")|[\s\0]+')
TARGET = re.compile(rb"\.target\s+sm_(\d+)([a-z]?)((?:\s*,\s*\w+)*)")
NEEDS_LINKER = re.compile(r"Unresolved extern|compile-only")


@dataclass
class Outcome:
    flags: list[str] = field(default_factory=list)
    kernels: int = 0
    code_size: int = 0
    problems: list[str] = field(default_factory=list)


def without_comments(ptx: bytes) -> bytes:
    return STRING_OR_COMMENT.sub(lambda found: found[1] or b" ", ptx)


def without_spacing(ptx: bytes) -> bytes:
    return STRING_OR_SPACING.sub(rb"\1", without_comments(ptx))


def text_problems(original: bytes, printed: bytes) -> list[str]:
    """Shows the loss of what ptxas ignores, such as a function that nothing calls."""
    before, after = without_spacing(original), without_spacing(printed)
    if before == after:
        return []
    start = max(len(os.path.commonprefix([before, after])) - 30, 0)
    return [f"the text {before[start : start + 60]!r} became {after[start : start + 60]!r}"]


class RoundTrip:
    def __init__(self, print_back: Callable[[bytes], bytes], toolkit: Toolkit, pool: Executor):
        """`pool` runs every ptxas, and so limits how many run at once."""
        self._print, self._toolkit, self._pool = print_back, toolkit, pool
        self._known = {int(n) for n in re.findall(r"'sm_(\d+)'", toolkit.run("ptxas", "--help"))}

    def check(self, original: bytes) -> Outcome:
        outcome = Outcome()
        try:
            printed = self._print(original)
            outcome.problems += text_problems(original, printed)
            if self._print(printed) != printed:
                outcome.problems.append("printing it again changes it")
            outcome.flags = self._flags(original)
            before, after = self._compile(outcome.flags, original, printed)
        except (LibraryError, ToolError) as error:
            outcome.problems.append(str(error))
            return outcome
        outcome.kernels = sum(symbol.is_kernel for symbol in before.symbols)
        code = (each for name, each in before.sections.items() if name.startswith(".text."))
        outcome.code_size = sum(section.size for section in code)
        outcome.problems += differences(before, after)
        return outcome

    def _flags(self, ptx: bytes) -> list[str]:
        ptx = without_comments(ptx)
        target = TARGET.search(ptx)
        if not target:
            raise ToolError("there is no .target to compile for")
        own = int(target[1])
        nearest = min((known for known in self._known if known >= own), default=own)
        flags = [f"-arch=sm_{nearest}{target[2].decode()}"]
        if b"debug" in target[3]:
            flags.append("-g")
        elif re.search(rb"\.loc\s", ptx):
            flags.append("-lineinfo")
        return flags

    def _compile(self, flags: list[str], *texts: bytes) -> list[Elf]:
        """Compiles each text. If they need a linker, adds -c to `flags`."""
        jobs = [self._pool.submit(compile_module, self._toolkit, t, tuple(flags)) for t in texts]
        if "-c" not in flags and NEEDS_LINKER.search(str(jobs[0].exception())):
            flags.append("-c")
            return self._compile(flags, *texts)
        return [job.result() for job in jobs]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file or a folder")
    parser.add_argument("--library", type=Path, required=True, help="the path of libptxjit.so")
    parser.add_argument("--tools", type=Path, help="a folder with ptxas; else PATH")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    if not (shutil.which("ptxas", path=arguments.tools) or shutil.which("ptxas")):
        parser.error("ptxas was not found: give its folder with --tools")
    arguments.files = []
    for path in arguments.paths:
        found = [path] if path.is_file() else sorted(path.rglob("*.ptx"))
        if not found:
            parser.error(f"there is no PTX at {path}")
        arguments.files += found
    return arguments


def main() -> int:
    arguments = parse_arguments()
    files: list[Path] = arguments.files
    failures: dict[Path, list[str]] = {}
    kernels = 0
    print("| module | bytes | ptxas flags | kernels | bytes of code | result |")
    print("|---|--:|---|--:|--:|---|")
    with ThreadPoolExecutor(arguments.jobs) as compiles, ThreadPoolExecutor(arguments.jobs) as pool:
        trip = RoundTrip(Printer(arguments.library).format, Toolkit(arguments.tools), compiles)
        largest_first = sorted(files, key=lambda path: -path.stat().st_size)
        jobs = {path: pool.submit(trip.check, path.read_bytes()) for path in largest_first}
        for path, job in jobs.items():
            outcome = job.result()
            kernels += outcome.kernels
            if outcome.problems:
                failures[path] = outcome.problems
            size, flags = path.stat().st_size, " ".join(outcome.flags)
            result = "FAILED" if outcome.problems else "same"
            cells = (path, size, flags, outcome.kernels, outcome.code_size, result)
            print("|", " | ".join(map(str, cells)), "|", flush=True)

    print(f"\n{len(jobs) - len(failures)} of {len(jobs)} modules are the same ({kernels} kernels).")
    for path, problems in failures.items():
        for problem in problems:
            print(f"FAILED {path}: {problem}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
