#!/usr/bin/env python3
"""find_prefix.py TREE PREFIX...: prints the files that hold a prefix, sharing no code with ptpack.

It passes over bytecode, debugging sections, and the lists that ptpack keeps in .ptpack/.
"""
import json
import os
import struct
import sys
import urllib.parse

METADATA = {".ptpack/files.jsonl", ".ptpack/manifest.json"}


def spellings(prefix):
    escaped = json.dumps(prefix)[1:-1]
    texts = {prefix, escaped, escaped.replace("/", "\\/")}
    texts |= {urllib.parse.quote(prefix, safe=safe) for safe in ("/", "")}
    return {text.encode() for text in texts} | {prefix.encode(name) for name in ("utf-16-le", "utf-32-le")}


def debug_sections(data):
    if not data.startswith(b"\x7fELF\x02\x01"):
        return []
    (table,) = struct.unpack_from("<Q", data, 40)
    size, count, names = struct.unpack_from("<3H", data, 58)
    headers = [struct.unpack_from("<I20xQQ", data, table + i * size) for i in range(count)]
    return [
        range(offset, offset + length)
        for name, offset, length in headers
        if data.startswith(b".debug_", headers[names][1] + name)
    ]


def holds(data, needle):
    at = data.find(needle)
    while at >= 0:
        section = next((section for section in debug_sections(data) if at in section), None)
        if not section:
            return True
        at = data.find(needle, section.stop)
    return False


def content(path):
    if os.path.islink(path):
        return os.fsencode(os.readlink(path))
    with open(path, "rb") as file:
        return file.read()


if __name__ == "__main__":
    tree, *prefixes = sys.argv[1:]
    needles = set().union(*map(spellings, prefixes))
    for folder, folders, files in os.walk(tree):
        for path in (os.path.join(folder, name) for name in folders + files):
            name = os.path.relpath(path, tree)
            if name in METADATA or name.endswith(".pyc") or (os.path.isdir(path) and not os.path.islink(path)):
                continue
            data = content(path)
            if any(holds(data, needle) for needle in needles):
                print(name)
