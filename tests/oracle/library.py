"""Calls libptxjit.so through ctypes."""

from __future__ import annotations

import ctypes
from ctypes import byref, c_char_p, c_size_t, c_void_p
from pathlib import Path


class LibraryError(Exception):
    pass


class Library:
    def __init__(self, path: Path) -> None:
        self._c = ctypes.CDLL(str(path.resolve()))
        self._c.ptxjit_error_message.restype = c_char_p
        self._c.ptxjit_bytes_data.restype = c_void_p
        self._c.ptxjit_bytes_size.restype = c_size_t

    def _call(self, function: str, *arguments: object) -> None:
        """Calls a function that returns a status and takes an error last."""
        error = c_void_p()
        if self._c[function](*arguments, byref(error)) != 0:
            message = self._c.ptxjit_error_message(error).decode(errors="replace")
            self._c.ptxjit_error_free(error)
            raise LibraryError(message)

    def _call_for_bytes(self, function: str, *arguments: object) -> bytes:
        out = c_void_p()
        self._call(function, *arguments, byref(out))
        data = ctypes.string_at(self._c.ptxjit_bytes_data(out), self._c.ptxjit_bytes_size(out))
        self._c.ptxjit_bytes_free(out)
        return data
