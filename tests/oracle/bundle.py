"""Lists and extracts the images of a file by calling libptxjit.so."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import Structure, byref, c_char_p, c_size_t, c_uint32, c_void_p
from dataclasses import dataclass
from pathlib import Path

from library import Library


@dataclass(frozen=True)
class Listing:
    kind: str
    target: str
    ptxas_options: str
    # As 10 * major + minor, or 0 for what is not PTX.
    ptx_version: int
    compressed: bool


class Arch(Structure):
    _fields_ = [("number", c_uint32), ("suffix", c_uint32)]


class BundleReader(Library):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._c.ptxjit_bundle_image_count.restype = c_size_t
        self._c.ptxjit_bundle_image.restype = c_void_p
        self._c.ptxjit_image_arch.restype = Arch
        self._c.ptxjit_image_kind_name.restype = c_char_p
        self._c.ptxjit_image_ptxas_options.restype = c_char_p

    @contextmanager
    def images(self, path: Path) -> Iterator[list[c_void_p]]:
        bundle = c_void_p()
        self._call("ptxjit_bundle_read_file", bytes(path), byref(bundle))
        try:
            count = self._c.ptxjit_bundle_image_count(bundle)
            yield [c_void_p(self._c.ptxjit_bundle_image(bundle, c_size_t(i))) for i in range(count)]
        finally:
            self._c.ptxjit_bundle_free(bundle)

    def listing(self, image: c_void_p) -> Listing:
        arch = self._c.ptxjit_image_arch(image)
        return Listing(
            kind=self._c.ptxjit_image_kind_name(self._c.ptxjit_image_get_kind(image)).decode(),
            target=f"sm_{arch.number}{chr(arch.suffix) if arch.suffix else ''}",
            ptxas_options=self._c.ptxjit_image_ptxas_options(image).decode().strip(),
            ptx_version=self._c.ptxjit_image_ptx_version(image),
            compressed=self._c.ptxjit_image_compression(image) != 0,
        )

    def extract(self, image: c_void_p) -> bytes:
        return self._call_for_bytes("ptxjit_image_extract", image)
