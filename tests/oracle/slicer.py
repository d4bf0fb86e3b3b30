"""Cuts PTX into units by calling libptxjit.so."""

from __future__ import annotations

import ctypes
from ctypes import byref, c_char_p, c_size_t, c_void_p
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Unit:
    kernels: tuple[str, ...]
    text: bytes


@dataclass(frozen=True)
class SlicedModule:
    text: bytes
    units: tuple[Unit, ...]
    whole_reason: str | None


class SlicerError(Exception):
    pass


class Slicer:
    def __init__(self, library: Path) -> None:
        self._c = ctypes.CDLL(str(library.resolve()))
        self._c.ptxjit_error_message.restype = c_char_p
        self._c.ptxjit_source_kernel_count.restype = c_size_t
        self._c.ptxjit_source_kernel.restype = c_void_p
        self._c.ptxjit_signature_name.restype = c_char_p
        self._c.ptxjit_bytes_data.restype = c_void_p
        self._c.ptxjit_bytes_size.restype = c_size_t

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

    def _call(self, function: str, *arguments: object) -> None:
        error = c_void_p()
        if self._c[function](*arguments, byref(error)) != 0:
            message = self._c.ptxjit_error_message(error).decode()
            self._c.ptxjit_error_free(error)
            raise SlicerError(message)

    def _kernels(self, source: c_void_p) -> list[str]:
        count = self._c.ptxjit_source_kernel_count(source)
        kernels = (self._c.ptxjit_source_kernel(source, c_size_t(i)) for i in range(count))
        return [self._c.ptxjit_signature_name(c_void_p(kernel)).decode() for kernel in kernels]

    def _unit_of(self, source: c_void_p, kernel: str) -> int:
        unit = c_size_t()
        self._call("ptxjit_source_unit_of", source, kernel.encode(), byref(unit))
        return unit.value

    def _unit_text(self, source: c_void_p, unit: int) -> bytes:
        out = c_void_p()
        self._call("ptxjit_source_unit_text", source, c_size_t(unit), byref(out))
        text = ctypes.string_at(self._c.ptxjit_bytes_data(out), self._c.ptxjit_bytes_size(out))
        self._c.ptxjit_bytes_free(out)
        return text
