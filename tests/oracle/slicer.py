"""Cuts PTX into units by calling libptxjit.so."""

from __future__ import annotations

from ctypes import byref, c_char_p, c_size_t, c_void_p
from dataclasses import dataclass
from pathlib import Path

from library import Library


@dataclass(frozen=True)
class Unit:
    kernels: tuple[str, ...]
    text: bytes


@dataclass(frozen=True)
class SlicedModule:
    text: bytes
    units: tuple[Unit, ...]
    whole_reason: str | None


class Slicer(Library):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._c.ptxjit_source_kernel_count.restype = c_size_t
        self._c.ptxjit_source_kernel.restype = c_void_p
        self._c.ptxjit_signature_name.restype = c_char_p

    def slice(self, text: bytes) -> SlicedModule:
        source, count, reason = c_void_p(), c_size_t(), c_char_p()
        self._call("ptxjit_source_new", text, c_size_t(len(text)), None, byref(source))
        try:
            self._call("ptxjit_source_check_outline", source)
            self._call("ptxjit_source_unit_count", source, byref(count))
            self._call("ptxjit_source_whole_reason", source, byref(reason))
            unit_of = {name: self._unit_of(source, name) for name in self._kernels(source)}
            units = tuple(
                Unit(tuple(k for k in unit_of if unit_of[k] == i), self._unit_text(source, i))
                for i in range(count.value)
            )
            return SlicedModule(text, units, reason.value.decode() if reason.value else None)
        finally:
            self._c.ptxjit_source_free(source)

    def _kernels(self, source: c_void_p) -> list[str]:
        count = self._c.ptxjit_source_kernel_count(source)
        kernels = (self._c.ptxjit_source_kernel(source, c_size_t(i)) for i in range(count))
        return [self._c.ptxjit_signature_name(c_void_p(kernel)).decode() for kernel in kernels]

    def _unit_of(self, source: c_void_p, kernel: str) -> int:
        unit = c_size_t()
        self._call("ptxjit_source_unit_of", source, kernel.encode(), byref(unit))
        return unit.value

    def _unit_text(self, source: c_void_p, unit: int) -> bytes:
        return self._call_for_bytes("ptxjit_source_unit_text", source, c_size_t(unit))
