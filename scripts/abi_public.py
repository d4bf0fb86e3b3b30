#!/usr/bin/env python3
"""Filters abidw's output down to what the headers in a folder show a program.

abidw's own --drop-private-types keeps the insides of many opaque structs.
"""

import re
import sys
import xml.etree.ElementTree as ET
from hashlib import sha256
from pathlib import Path


def main() -> None:
    headers = "".join(path.read_text() for path in Path(sys.argv[1]).rglob("*.h"))
    public = set(re.findall(r"\bstruct (\w+) \{", headers))
    corpus = ET.parse(sys.stdin).getroot()

    units = corpus.findall("abi-instr")
    declarations = [declaration for unit in units for declaration in unit]
    types = {each.attrib["id"]: each for each in declarations if "id" in each.attrib}
    exported = [each for each in declarations if "elf-symbol-id" in each.attrib]

    # The same type may come once for each source file, so ids are made anew from what it is.
    ids: dict[bytes, str] = {}
    kept: list[ET.Element] = []

    def rewrite(element: ET.Element) -> ET.Element:
        name = element.get("name", "")
        if element.tag == "class-decl" and name not in public and not element.get("is-anonymous"):
            opaque = {"name": name, "is-struct": "yes", "is-declaration-only": "yes"}
            return ET.Element("class-decl", opaque)
        copy = ET.Element(element.tag, element.attrib)
        copy.attrib.pop("id", None)
        copy.attrib.pop("naming-typedef-id", None)
        if "type-id" in copy.attrib:
            copy.set("type-id", keep(types[copy.attrib["type-id"]]))
        copy.extend(rewrite(child) for child in element)
        return copy

    def keep(original: ET.Element) -> str:
        element = rewrite(original)
        key = ET.tostring(element)
        if key not in ids:
            ids[key] = sha256(key).hexdigest()[:8]
            kept.append(element)
        return ids[key]

    functions = [rewrite(each) for each in sorted(exported, key=lambda each: each.attrib["name"])]
    for element, identifier in zip(kept, ids.values()):
        element.set("id", identifier)

    for unit in units:
        corpus.remove(unit)
    merged = ET.SubElement(corpus, "abi-instr", {**units[0].attrib, "path": "ptxjit.h"})
    merged.extend(kept + functions)
    ET.indent(corpus)
    print(ET.tostring(corpus, encoding="unicode"))


if __name__ == "__main__":
    main()
