"""Compiles a whole module with ptxas, and compares two cubins section by section, byte for byte.

Code, data, relocations, symbols, kernel attributes and source-level debug information all count.
What records the layout of the text does not: its copy, the table of its lines, and the line number
in the name that ptxas gives a variable declared in a function.
"""

from __future__ import annotations

import re
import struct
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from elf import Elf, Section, string_at
from sass import SCOPED_VARIABLE, Toolkit

LAYOUT_SECTION = re.compile(r"\.nv_debug_(ptx_txt|line_sass)")


def compile_module(toolkit: Toolkit, ptx: bytes, flags: Sequence[str]) -> Elf:
    with tempfile.TemporaryDirectory(prefix="ptxjit-oracle-") as folder:
        source, cubin = Path(folder, "module.ptx"), Path(folder, "module.cubin")
        source.write_bytes(ptx)
        toolkit.run("ptxas", *flags, source, "-o", cubin)
        return Elf(cubin.read_bytes())


def _without_line(name: str) -> bytes:
    return SCOPED_VARIABLE.sub(r"\1", name).encode() + b"\0"


def _comparable(elf: Elf, name: str) -> Section:
    section, strings = elf.sections[name], elf.data(".strtab")
    if name == ".strtab":
        data = b"".join(map(_without_line, strings.decode().split("\0")))
    elif name.endswith(".symtab"):
        # A shorter line number moves all later names, so each offset is replaced by its name.
        entries = struct.iter_unpack("<I20s", section.data)
        data = b"".join(_without_line(string_at(strings, at)) + rest for at, rest in entries)
    else:
        return section
    return replace(section, size=len(data), data=data)


def _contents(elf: Elf) -> dict[str, Section]:
    names = (name for name in elf.sections if not LAYOUT_SECTION.search(name))
    return {name: _comparable(elf, name) for name in names}


def _difference(original: Section | None, printed: Section | None) -> str:
    if original is None or printed is None:
        return "is new" if original is None else "is gone"
    if original.size != printed.size:
        return f"had {original.size} bytes and has {printed.size}"
    if original.alignment != printed.alignment:
        return f"was aligned to {original.alignment} and is to {printed.alignment}"
    pairs = enumerate(zip(original.data, printed.data))
    offset = next((at for at, (left, right) in pairs if left != right), None)
    return "has another header" if offset is None else f"differs at {offset:#x}"


def differences(original: Elf, printed: Elf) -> list[str]:
    before, after = _contents(original), _contents(printed)
    return [
        f"section {name} {_difference(before.get(name), after.get(name))}"
        for name in sorted(before.keys() | after.keys())
        if before.get(name) != after.get(name)
    ]
