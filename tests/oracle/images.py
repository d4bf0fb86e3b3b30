#!/usr/bin/env python3
"""Checks that our image lists and extracted bytes agree with cuobjdump's."""

from __future__ import annotations

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from bundle import BundleReader, Listing
from library import LibraryError

KINDS = {"elf": "Cubin", "ptx": "Ptx", "nvvm": "Nvvm"}
SUFFIXES = {".fatbin", ".o", ".a", ".so", ".exe"}
PROBLEMS_SHOWN = 10


class ToolError(Exception):
    pass


class Cuobjdump:
    def __init__(self, program: str) -> None:
        self._program = Path(program).resolve()

    def _run(self, path: Path, *flags: str, folder: Path | None = None) -> str:
        command = [str(self._program), *flags, str(path.resolve())]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if result.returncode != 0 and "does not contain device code" not in result.stderr:
            raise ToolError(result.stderr.strip())
        return result.stdout

    def listings(self, path: Path) -> list[Listing]:
        """Reads the plain dump, since --list-elf calls an sm_100f cubin sm_100."""
        parts = re.split(r"^(\t?)Fatbin (.+) code:$", self._run(path), flags=re.MULTILINE)
        listings, group = [], ""
        for indent, kind, text in zip(parts[1::3], parts[2::3], parts[3::3]):
            if kind == "concatenated entry":
                group = text
            else:
                # A member of a group is compressed if the group is.
                listings.append(parse_listing(kind, group + textwrap.dedent(text) if indent else text))
        return listings

    def _extract(self, path: Path, folder: Path, *flags: str) -> list[Path]:
        output = self._run(path, *flags, folder=folder)
        names = re.findall(r"^Extracting .*? \d+: (\S+)", output, flags=re.MULTILINE)
        return [folder / name for name in names]

    def extract(self, path: Path, folder: Path) -> list[Path]:
        """Writes out every cubin and PTX module, and returns them in the order of the file."""
        return self._extract(path, folder, "--extract-elf", "all", "--extract-ptx", "all")

    def extract_ptx(self, path: Path, folder: Path) -> list[Path]:
        return self._extract(path, folder, "--extract-ptx", "all")

    def has_cubin_kernels(self, path: Path) -> bool:
        return bool(re.search(r"\b(STO_)?ENTRY\b", self._run(path, "--dump-elf-symbols")))


def parse_listing(kind: str, text: str) -> Listing:
    fields = dict(re.findall(r"^([\w ]+) = (.*)$", text, flags=re.MULTILINE))
    major, minor = map(int, re.findall(r"\d+", fields["code version"]))
    return Listing(
        kind=KINDS.get(kind, "Other"),
        target=fields["arch"],
        ptxas_options=fields.get("ptxasOptions", "").strip(),
        ptx_version=10 * major + minor if kind == "ptx" else 0,
        compressed="compressed" in text.splitlines(),
    )


@dataclass
class Outcome:
    kinds: Counter[str] = field(default_factory=Counter)
    compared_bytes: int = 0
    problems: list[str] = field(default_factory=list)


def same_contents(kind: str, ours: bytes, theirs: bytes) -> bool:
    return ours.split() == theirs.split() if kind == "Ptx" else ours == theirs


def check(reader: BundleReader, cuobjdump: Cuobjdump, path: Path) -> Outcome:
    outcome = Outcome()
    expected = cuobjdump.listings(path)
    with reader.images(path) as images, tempfile.TemporaryDirectory() as folder:
        listings = [reader.listing(image) for image in images]
        outcome.kinds.update(listing.kind for listing in listings)
        if len(listings) != len(expected):
            outcome.problems.append(f"we list {len(listings)} images, cuobjdump {len(expected)}")
        for index, (ours, theirs) in enumerate(zip(listings, expected)):
            if ours != theirs:
                outcome.problems.append(f"image {index} is {ours}, but {theirs} to cuobjdump")
        if outcome.problems:
            return outcome

        indices = [i for i, listing in enumerate(listings) if listing.kind in ("Cubin", "Ptx")]
        files = cuobjdump.extract(path, Path(folder))
        if len(set(files)) != len(indices):
            raise ToolError(f"cuobjdump wrote {len(set(files))} files for {len(indices)} images")
        for index, file in zip(indices, files):
            try:
                data = reader.extract(images[index])
            except LibraryError as error:
                outcome.problems.append(f"image {index}: {error}")
                continue
            outcome.compared_bytes += len(data)
            if not same_contents(listings[index].kind, data, file.read_bytes()):
                sizes = f"{len(data)} bytes against {file.stat().st_size}"
                outcome.problems.append(f"image {index} differs from {file.name}: {sizes}")
    return outcome


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file or a folder")
    parser.add_argument("--library", type=Path, required=True, help="the path of libptxjit.so")
    parser.add_argument("--tools", type=Path, help="a folder with cuobjdump; else PATH")
    arguments = parser.parse_args()
    arguments.tool = shutil.which("cuobjdump", path=arguments.tools) or shutil.which("cuobjdump")
    if not arguments.tool:
        parser.error("cuobjdump was not found: give its folder with --tools")
    return arguments


def files_at(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    return sorted(file for file in path.rglob("*") if SUFFIXES.intersection(file.suffixes))


def main() -> int:
    arguments = parse_arguments()
    reader, cuobjdump = BundleReader(arguments.library), Cuobjdump(arguments.tool)
    failures = []
    print("| input | files | cubins | PTX | other | bytes compared | result |")
    print("|---|--:|--:|--:|--:|--:|---|")
    for path in arguments.paths:
        files = files_at(path)
        problems = [] if files else [f"{path}: there is nothing to check"]
        kinds: Counter[str] = Counter()
        size = 0
        for file in files:
            try:
                outcome = check(reader, cuobjdump, file)
            except (LibraryError, ToolError) as error:
                outcome = Outcome(problems=[str(error)])
            kinds += outcome.kinds
            size += outcome.compared_bytes
            problems += [f"{file}: {problem}" for problem in outcome.problems[:PROBLEMS_SHOWN]]
            if len(outcome.problems) > PROBLEMS_SHOWN:
                problems.append(f"{file}: and {len(outcome.problems) - PROBLEMS_SHOWN} more")
        counts = (kinds["Cubin"], kinds["Ptx"], kinds["Nvvm"] + kinds["Other"])
        cells = (path, len(files), *counts, size, "FAILED" if problems else "same")
        print("|", " | ".join(map(str, cells)), "|", flush=True)
        failures += problems

    for failure in failures:
        print("FAILED", failure)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
