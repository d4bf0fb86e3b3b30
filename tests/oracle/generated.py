#!/usr/bin/env python3
"""Generates modules from seeds, and holds each unit against its whole module under ptxas.

An even seed gives CUDA C++ for nvcc, and an odd one PTX. `--print SEED` shows a module's PTX.
"""

from __future__ import annotations

import argparse
import itertools
import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from random import Random

from compare import Comparison, add_tool_arguments
from generate_cuda import CudaWriter
from generate_ptx import PtxWriter
from sass import Toolkit
from slicer import Slicer

TARGETS = ("sm_90", "sm_90", "sm_80", "sm_89", "sm_100", "sm_120")
SEEDS_A_ROUND = 16
# The only reasons that a generated module has to be whole.
FROM_HIDDEN_NAME = re.compile("is a local name|is a kernel whose address")


def generate(seed: int, toolkit: Toolkit) -> bytes:
    random = Random(seed)
    if seed % 2:
        return PtxWriter(random).module().encode()
    with tempfile.TemporaryDirectory(prefix="ptxjit-oracle-") as folder:
        source, ptx = Path(folder, "module.cu"), Path(folder, "module.ptx")
        source.write_text(CudaWriter(random).module())
        flags = ["-lineinfo"] if random.random() < 0.4 else []
        toolkit.run("nvcc", "-ptx", "-arch=sm_80", "-w", *flags, source, "-o", ptx)
        return ptx.read_bytes()


@cache
def open_slicer(library: Path, driver: Path) -> Slicer:
    return Slicer(library, driver)


def check(arguments: argparse.Namespace, seed: int) -> tuple[Counter[str], list[str]]:
    toolkit, target = Toolkit(arguments.tools), Random(seed).choice(TARGETS)
    module = open_slicer(arguments.library, arguments.driver).slice(generate(seed, toolkit))
    with ThreadPoolExecutor(1) as pool:
        comparison = Comparison(pool, toolkit, module, target)
        comparison.start_units()
        outcome = comparison.outcome()
    if module.whole_reason and not FROM_HIDDEN_NAME.search(module.whole_reason):
        outcome.problems.append(f"it was not cut: {module.whole_reason}")
    counts = Counter(
        modules=1,
        whole=bool(module.whole_reason),
        kernels=outcome.compared,
        alone=sum(len(unit.kernels) == 1 for unit in module.units),
        with_stand_ins=sum(b"__ptxjit_stand_in_" in unit.text for unit in module.units),
    )
    return counts, [f"seed {seed}, {target}: {problem}" for problem in outcome.problems]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_tool_arguments(parser)
    parser.add_argument("--first-seed", type=int, default=0)
    amount = parser.add_mutually_exclusive_group(required=True)
    amount.add_argument("--modules", type=int)
    amount.add_argument("--seconds", type=float)
    amount.add_argument("--print", type=int, metavar="SEED")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    if arguments.print is not None:
        sys.stdout.buffer.write(generate(arguments.print, Toolkit(arguments.tools)))
        return 0
    seeds = itertools.islice(itertools.count(arguments.first_seed), arguments.modules)
    deadline = time.monotonic() + (arguments.seconds or float("inf"))
    total: Counter[str] = Counter()
    with ProcessPoolExecutor(arguments.jobs) as pool:
        size = SEEDS_A_ROUND * arguments.jobs
        while time.monotonic() < deadline and (batch := list(itertools.islice(seeds, size))):
            for counts, problems in pool.map(partial(check, arguments), batch):
                total += counts + Counter(problems=len(problems))
                for problem in problems:
                    print(f"FAILED {problem}", flush=True)
    print(
        f"{total['modules']} modules from seed {arguments.first_seed}, {total['whole']} kept whole: "
        f"{total['kernels']} kernels, {total['alone']} of them alone in a unit, "
        f"{total['with_stand_ins']} units with function pointers and stand-ins, "
        f"{total['problems']} problems."
    )
    return 1 if total["problems"] or not total["kernels"] else 0


if __name__ == "__main__":
    sys.exit(main())
