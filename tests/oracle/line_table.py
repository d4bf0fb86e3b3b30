"""Reads each function's line table from a cubin, in a form that does not depend on its module."""

from __future__ import annotations

import struct

from elf import Elf, string_at

OPCODE_BASE_AT = 14
END_SEQUENCE, SET_ADDRESS, FIXED_ADVANCE = 1, 2, 9
# NVIDIA's extensions. The last operand of each is an offset in .debug_str.
INLINED_CALL, SET_FUNCTION_NAME = 0x90, 0x91


def _number(data: bytes, at: int) -> tuple[int, int]:
    """A LEB128 number, read as unsigned, and where it ends."""
    value = shift = 0
    while True:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value, at


def _describe_extended(operation: bytes, strings: bytes) -> str:
    if operation[0] not in (INLINED_CALL, SET_FUNCTION_NAME):
        return operation.hex()
    context, at = _number(operation, 1) if operation[0] == INLINED_CALL else (-1, 1)
    name = string_at(strings, _number(operation, at)[0]) if context else ""
    return f"in {name} from row {context}"


def line_tables(elf: Elf) -> dict[str, tuple[str, ...]]:
    """The operations of each function's DWARF line program, with names in place of offsets."""
    data, strings = elf.data(".debug_line"), elf.data(".debug_str")
    if not data:
        return {}
    functions = elf.relocations(".debug_line")
    operand_counts = data[OPCODE_BASE_AT : OPCODE_BASE_AT + data[OPCODE_BASE_AT]]
    at = 10 + struct.unpack_from("<I", data, 6)[0]
    tables: dict[str, tuple[str, ...]] = {}
    function, operations = "", []
    while at < len(data):
        start, opcode, at = at, data[at], at + 1
        if opcode:
            at += 2 if opcode == FIXED_ADVANCE else 0
            if opcode < len(operand_counts) and opcode != FIXED_ADVANCE:
                for _ in range(operand_counts[opcode]):
                    at = _number(data, at)[1]
            operations.append(data[start:at].hex())
            continue
        size, start = _number(data, at)
        at = start + size
        if data[start] == SET_ADDRESS:
            function = functions[start + 1].symbol.name
        operations.append(_describe_extended(data[start:at], strings))
        if data[start] == END_SEQUENCE:
            tables[function] = tables.get(function, ()) + tuple(operations)
            operations = []
    return tables
