#!/usr/bin/env python3
"""Shows that the oracle can fail: each test alters a unit and expects to be told how.

Usage: self_test.py LIBPTXJIT.SO LIBCUDA-TEST.SO [TOOLS_FOLDER]
"""

from __future__ import annotations

import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from compare import Comparison, Outcome
from sass import Toolkit
from slicer import SlicedModule, Slicer


class AlteredUnits(unittest.TestCase):
    toolkit: Toolkit
    module: SlicedModule

    def compare(self, module: SlicedModule, only: str = "") -> Outcome:
        with ThreadPoolExecutor() as pool:
            comparison = Comparison(pool, self.toolkit, module, "sm_90")
            comparison.start_units(only)
            return comparison.outcome()

    def assert_caught(self, kernel: str, old: bytes, new: bytes, complaint: str) -> None:
        units = tuple(
            replace(unit, text=unit.text.replace(old, new)) if kernel in unit.kernels else unit
            for unit in self.module.units
        )
        self.assertNotEqual(units, self.module.units)
        outcome = self.compare(replace(self.module, units=units), kernel)
        self.assertEqual((outcome.compared, outcome.equal), (1, 0))
        self.assertRegex("\n".join(outcome.problems), complaint)

    def test_unaltered_units_are_equal(self) -> None:
        self.assertEqual(len(self.module.units), 4)
        self.assertEqual(self.compare(self.module), Outcome(compared=4, equal=4))

    def test_another_operand(self) -> None:
        self.assert_caught("counts", b"1111", b"1113", "instruction at")

    def test_another_variable(self) -> None:
        self.assert_caught("counts", b"right", b"wrong", r"&right.*\n.*&wrong")

    def test_another_string(self) -> None:
        self.assert_caught("prints", b"105", b"111", r"&private.*\n.*&private")

    def test_more_shared_memory(self) -> None:
        self.assert_caught("stages", b"[512]", b"[516]", "SHARED is")

    def test_a_larger_stack(self) -> None:
        self.assert_caught("stages", b"[256]", b"[320]", "STACK is 256 whole and 320")

    def test_more_registers(self) -> None:
        call = b"{ .param .b32 status; call.uni (status), vprintf, (0, 0); } ret;"
        declaration = b".extern .func (.param .b32 s) vprintf(.param .b64 f, .param .b64 a);\n"
        unit = next(unit for unit in self.module.units if "counts" in unit.kernels)
        altered = unit.text.replace(b"ret;", call).replace(b".visible", declaration + b".visible")
        self.assert_caught("counts", unit.text, altered, "REG is")

    def test_another_name_in_the_line_table(self) -> None:
        self.assert_caught("counts", b".b8 97,0", b".b8 99,0", "line table is")

    def test_a_missing_kernel(self) -> None:
        self.assert_caught("counts", b"counts", b"other", r"holds \['other'\]")

    def test_a_unit_that_does_not_compile(self) -> None:
        self.assert_caught("counts", b"[left]", b"[undeclared]", "ptxas failed")

    def test_a_kernel_in_no_unit(self) -> None:
        outcome = self.compare(replace(self.module, units=self.module.units[1:]), "counts")
        self.assertRegex(outcome.problems[0], r"disagree on kernels \['asserts'\]")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    text = Path(__file__).with_suffix(".ptx").read_bytes()
    AlteredUnits.module = Slicer(Path(sys.argv[1]), Path(sys.argv[2])).slice(text)
    AlteredUnits.toolkit = Toolkit(Path(sys.argv[3]) if sys.argv[3:] else None)
    unittest.main(argv=sys.argv[:1])
