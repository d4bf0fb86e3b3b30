"""Reads the sections, symbols and relocations of a cubin, which is a little-endian ELF64 file."""

from __future__ import annotations

import struct
from dataclasses import dataclass

SHT_NOBITS = 8
STO_CUDA_ENTRY = 0x10


@dataclass(frozen=True)
class Section:
    # The type, flags, link and info fields.
    header: tuple[int, int, int, int]
    alignment: int
    size: int
    data: bytes


@dataclass(frozen=True)
class Symbol:
    name: str
    size: int
    is_kernel: bool
    data: bytes


@dataclass(frozen=True)
class Relocation:
    symbol: Symbol
    addend: int


def string_at(table: bytes, offset: int) -> str:
    return table[offset : table.index(0, offset)].decode()


class Elf:
    def __init__(self, image: bytes) -> None:
        (start,) = struct.unpack_from("<Q", image, 0x28)
        stride, count, names_index = struct.unpack_from("<HHH", image, 0x3A)
        offsets = range(start, start + count * stride, stride)
        headers = [struct.unpack_from("<IIQ8xQQIIQ", image, offset) for offset in offsets]
        numbered = [
            Section(
                header=(kind, flags, link, info),
                alignment=alignment,
                size=size,
                data=b"" if kind == SHT_NOBITS else image[offset : offset + size],
            )
            for _, kind, flags, offset, size, link, info, alignment in headers
        ]
        names = (string_at(numbered[names_index].data, header[0]) for header in headers)
        self.sections = dict(zip(names, numbered))
        self.symbols = [
            Symbol(
                name=string_at(self.data(".strtab"), name),
                size=size,
                is_kernel=bool(other & STO_CUDA_ENTRY),
                data=numbered[index].data[value : value + size] if index < count else b"",
            )
            for name, other, index, value, size in struct.iter_unpack(
                "<IxBHQQ", self.data(".symtab")
            )
        ]

    def data(self, section: str) -> bytes:
        """A section's bytes. A missing section has none."""
        return self.sections[section].data if section in self.sections else b""

    def relocations(self, section: str) -> dict[int, Relocation]:
        """What the loader writes into a section, by offset."""
        found = {}
        for offset, symbol in struct.iter_unpack("<Q4xI", self.data(".rel" + section)):
            found[offset] = Relocation(self.symbols[symbol], 0)
        for offset, symbol, addend in struct.iter_unpack("<Q4xIq", self.data(".rela" + section)):
            found[offset] = Relocation(self.symbols[symbol], addend)
        return found
