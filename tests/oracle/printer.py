"""Parses PTX and prints it back by calling libptxjit.so, as `ptxjit fmt` does."""

from __future__ import annotations

from ctypes import byref, c_size_t, c_void_p

from library import Library


class Printer(Library):
    def format(self, text: bytes) -> bytes:
        tree = c_void_p()
        self._call("ptxjit_tree_parse", text, c_size_t(len(text)), None, byref(tree))
        try:
            return self._call_for_bytes("ptxjit_tree_print", tree, None)
        finally:
            self._c.ptxjit_tree_free(tree)
