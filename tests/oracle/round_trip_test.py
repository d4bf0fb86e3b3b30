#!/usr/bin/env python3
"""Shows that the round trip can fail: each test spoils the printer and expects to be told how.

Usage: round_trip_test.py LIBPTXJIT.SO [TOOLS_FOLDER]
"""

from __future__ import annotations

import sys
import unittest
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from printer import Printer
from round_trip import Outcome, RoundTrip
from sass import Toolkit

MODULE = (Path(__file__).parent / "self_test.ptx").read_bytes()
WITH_LINES = MODULE.replace(b"ret;", b".loc 1 4321 1\nret;") + b'.file 1 "a.cu"\n'


class SpoiledPrinter(unittest.TestCase):
    toolkit: Toolkit
    printer: Printer

    def check(self, spoil: Callable[[bytes], bytes], module: bytes = MODULE) -> Outcome:
        with ThreadPoolExecutor() as pool:
            trip = RoundTrip(lambda text: spoil(self.printer.format(text)), self.toolkit, pool)
            return trip.check(module)

    def assert_caught(self, old: bytes, new: bytes, complaint: str, module: bytes = MODULE) -> None:
        outcome = self.check(lambda text: text.replace(old, new), module)
        self.assertRegex("\n".join(outcome.problems), complaint)

    def test_the_real_printer_passes(self) -> None:
        for module in (MODULE, WITH_LINES):
            outcome = self.check(lambda text: text, module)
            self.assertEqual((outcome.kernels, outcome.problems), (4, []))

    def test_another_operand(self) -> None:
        self.assert_caught(b"1111", b"1113", r"\.text\.counts differs")

    def test_another_initializer(self) -> None:
        self.assert_caught(b"105", b"111", r"\.nv\.global\.init differs")

    def test_another_relocation(self) -> None:
        module = MODULE + b".global .u64 pointer = left;\n"
        self.assert_caught(b"= left", b"= right", r"\.rela?\.nv\.global\.init differs", module)

    def test_another_name(self) -> None:
        self.assert_caught(b"right", b"wrong", r"\.strtab differs")

    def test_another_linkage(self) -> None:
        self.assert_caught(b".visible .entry counts", b".weak .entry counts", r"\.symtab differs")

    def test_more_shared_memory(self) -> None:
        self.assert_caught(b"[512]", b"[516]", r"\.nv\.shared\.stages had 512 bytes and has 516")

    def test_another_source_line(self) -> None:
        self.assert_caught(b"4321", b"4322", r"\.debug_line differs", WITH_LINES)

    def test_a_loss_that_ptxas_ignores(self) -> None:
        module = MODULE.replace(b"%value;", b"%value, %unused;", 1)
        self.assert_caught(b", %unused", b"", "unused.* became", module)

    def test_no_fixed_point(self) -> None:
        endings = iter([b"", b"\n"])
        outcome = self.check(lambda text: text + next(endings))
        self.assertEqual(outcome.problems, ["printing it again changes it"])

    def test_output_that_does_not_parse(self) -> None:
        self.assert_caught(b"[left]", b"[left", "expected")

    def test_output_that_does_not_compile(self) -> None:
        self.assert_caught(b"[left]", b"[undeclared]", "ptxas failed")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    SpoiledPrinter.printer = Printer(Path(sys.argv[1]))
    SpoiledPrinter.toolkit = Toolkit(Path(sys.argv[2]) if sys.argv[2:] else None)
    unittest.main(argv=sys.argv[:1])
