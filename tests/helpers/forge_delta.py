#!/usr/bin/env python3
"""Writes a delta of patches by ptpack(5) alone, sharing no code with ptpack.

forge_delta.py FOLDER OUT [CODE]   seals the members in FOLDER, after running CODE on them

NAME.hex stands for the bytes of NAME. CODE sees `header`, and `members` by their names.
"""
import json
import struct
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from forge import HEADER, MANIFEST, line, member, sha256, tar, zstd

FIRST = [".ptpack/files.jsonl.patch", ".ptpack/patches.jsonl", ".ptpack/patches"]


def frame(plain):
    return zstd(plain, f"--stream-size={len(plain)}")


folder, output, *code = sys.argv[1:]
members = {}
for path in sorted(path for path in Path(folder).rglob("*") if path.is_file()):
    name = str(path.relative_to(folder))
    if name.endswith(".hex"):
        members[name[: -len(".hex")]] = bytes.fromhex(path.read_text())
    else:
        members[name] = path.read_bytes()
header, manifest = (json.loads(members.pop(name)) for name in (HEADER, MANIFEST))
exec("\n".join(code))

names = [name for name in FIRST if name in members] + [name for name in members if name not in FIRST]
plains = [tar([member(HEADER, line(header))]), tar(member(name, members[name]) for name in names)]
frames = [frame(plain) for plain in plains]
manifest.update(header)
manifest["frames"] = [
    {"compressed": len(packed), "plain": len(plain), "sha256": sha256(packed).hex()}
    for packed, plain in zip(frames, plains)
]
last = frame(tar([member(MANIFEST, line(manifest))]) + bytes(1024))
body = b"".join(frames) + last
trailer = struct.pack("<II8sIQQ", 0x184D2A50, 220, b"ptpack\r\n", 1, len(body) + 228, len(last))
trailer += sha256(last) + sha256(line(manifest)) + bytes(32 + 64)
Path(output).write_bytes(body + trailer + sha256(trailer))
