#!/usr/bin/env python3
"""Checks that `ptxjit audit` counts what cuobjdump shows of each fatbin of a library."""

from __future__ import annotations

import argparse
import json
import re
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bundle import Listing
from images import Cuobjdump, files_at

COUNTS = ("ready_modules", "compiled_modules", "compiled_kernels", "compiled_bytes", "unusable_modules")
FATBIN_START = struct.pack("<IHH", 0xBA55ED50, 1, 16)


def fatbins_in(library: Path, work: Path) -> Iterator[Path]:
    """cuobjdump does not say where a fatbin ends, so it is given one at a time."""
    section, fatbin = work / "section", work / "one.fatbin"
    subprocess.run(["objcopy", "-O", "binary", "-j", ".nv_fatbin", library, section], check=True)
    data, end = section.read_bytes(), 0
    while (start := data.find(FATBIN_START, end)) >= 0:
        end = start + 16 + struct.unpack_from("<Q", data, start + 8)[0]
        fatbin.write_bytes(data[start:end])
        yield fatbin


def fit(listing: Listing, gpu: int) -> int:
    """By NVIDIA's rules of compatibility. 0 is unusable, and a higher one is preferred."""
    number, suffix = re.findall(r"(\d+)([af]?)", listing.target)[0]
    built = int(number)
    in_family = built // 10 == gpu // 10
    if listing.kind not in ("Cubin", "Ptx") or built > gpu or (suffix == "a" and built != gpu):
        return 0
    if not in_family and (listing.kind == "Cubin" or suffix):
        return 0
    return (listing.kind == "Cubin") * 10000 + built * 10 + " fa".index(suffix or " ")


def entries_in(ptx: bytes) -> int:
    return len(re.findall(rb"^(?:\.(?:visible|weak)\s+)?\.entry\b", ptx, flags=re.MULTILINE))


def count(cuobjdump: Cuobjdump, fatbin: Path, totals: dict[int, Counter[str]]) -> None:
    listings = [each for each in cuobjdump.listings(fatbin) if each.kind in ("Cubin", "Ptx")]
    with tempfile.TemporaryDirectory() as folder:
        texts = [file.read_bytes() for file in cuobjdump.extract_ptx(fatbin, Path(folder))]
    ptx = dict(zip((i for i, each in enumerate(listings) if each.kind == "Ptx"), texts))
    has_kernels = None
    for gpu, total in totals.items():
        best, index = max(((fit(each, gpu), i) for i, each in enumerate(listings)), default=(0, 0))
        if not best:
            if has_kernels is None:
                has_kernels = any(map(entries_in, texts)) or cuobjdump.has_cubin_kernels(fatbin)
            total["unusable_modules"] += has_kernels
        elif index not in ptx:
            total["ready_modules"] += 1
        elif kernels := entries_in(ptx[index]):
            total.update(compiled_modules=1, compiled_kernels=kernels, compiled_bytes=len(ptx[index]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a library or a folder")
    parser.add_argument("--ptxjit", required=True, help="the command")
    parser.add_argument("--tools", type=Path, required=True, help="a folder with cuobjdump")
    parser.add_argument("--targets", default="61,75,86,90,103,120,130")
    arguments = parser.parse_args()
    cuobjdump, gpus = Cuobjdump(str(arguments.tools / "cuobjdump")), arguments.targets.split(",")

    differences = 0
    for library in (file for path in arguments.paths for file in files_at(path)):
        totals: dict[int, Counter[str]] = {int(gpu): Counter() for gpu in gpus}
        with tempfile.TemporaryDirectory() as work:
            for fatbin in fatbins_in(library, Path(work)):
                count(cuobjdump, fatbin, totals)
        command = [arguments.ptxjit, "audit", "--json", "--target", arguments.targets, library]
        results = json.loads(subprocess.run(command, capture_output=True).stdout)["files"][0]["results"]
        for index, (gpu, total) in enumerate(totals.items()):
            theirs = [total[name] for name in COUNTS]
            ours = [results[index][name] if results else 0 for name in COUNTS]
            differences += ours != theirs
            print(f"{library.name}, sm_{gpu}: {ours}", "same" if ours == theirs else f"DIFFERS from {theirs}")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
