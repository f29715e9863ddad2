#!/usr/bin/env python3
"""Writes bundles by ptpack(5) alone, sharing no code with ptpack.

forge.py BUNDLE OUT CODE   rewrites a bundle, with right checksums, after running CODE on it
forge.py FOLDER OUT        makes a bundle of a tree that holds its own .ptpack/ texts
"""
import hashlib
import io
import json
import os
import struct
import subprocess
import sys
import tarfile

HEADER, LIST, MANIFEST = (f".ptpack/{name}" for name in ("header.json", "files.jsonl", "manifest.json"))


def sha256(data):
    return hashlib.sha256(data).digest()


def zstd(data, *flags):
    return subprocess.run(["zstd", "-qc", *flags], input=data, capture_output=True, check=True).stdout


def member(name, data=b"", **fields):
    info = tarfile.TarInfo(name)
    info.size = len(data)
    for key, value in fields.items():
        setattr(info, key, value)
    return info, data


def tar(members):
    return b"".join(
        info.tobuf(tarfile.GNU_FORMAT, "utf-8", "surrogateescape") + data + bytes(-len(data) % 512)
        for info, data in members
    )


def line(value):
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"


class Bundle:
    def __init__(self, texts, members):
        self.header = json.loads(texts[HEADER])
        self.entries = [json.loads(text) for text in texts[LIST].splitlines()]
        self.manifest = json.loads(texts[MANIFEST])
        self.members = members
        self.version = 1
        self.manifest_padding = 0
        self.lie_about_frames = False

    def entry(self, path):
        return next(entry for entry in self.entries if entry["path"] == path)

    def add(self, path, kind="file", data=b"x", link=None, listed=True):
        entry = {"path": path, "type": kind, "mode": 0o644, "mtime": 0}
        if kind in ("file", "hardlink"):
            entry.update(size=len(data), sha256=sha256(data).hex())
        if link:
            entry["link"] = link
        if listed:
            self.entries = sorted(self.entries + [entry], key=lambda entry: entry["path"])
        self.members.append(member_of(entry, data))
        self.members.sort(key=lambda pair: pair[0].name)

    def seal(self):
        files = b"".join(map(line, self.entries))
        self.header["files_sha256"] = sha256(files).hex()
        plains = [tar([member(HEADER, line(self.header))]), tar([member(LIST, files)]), tar(self.members)]
        frames = [zstd(plain, f"--stream-size={len(plain)}") for plain in plains]
        self.manifest.update(self.header)
        self.manifest["frames"] = [
            {"compressed": len(frame), "plain": 512 if self.lie_about_frames and len(plain) > 1 << 26 else len(plain),
             "sha256": sha256(frame).hex()}
            for frame, plain in zip(frames, plains)
        ]
        manifest = line(self.manifest) + b" " * self.manifest_padding
        plain = tar([member(MANIFEST, manifest)]) + bytes(1024)
        last = zstd(plain, f"--stream-size={len(plain)}")
        body = b"".join(frames) + last
        trailer = struct.pack("<II8sIQQ", 0x184D2A50, 220, b"ptpack\r\n", self.version, len(body) + 228, len(last))
        trailer += sha256(last) + sha256(manifest) + bytes(32 + 64)
        return body + trailer + sha256(trailer)


def name_of(entry):
    escaped = {0xEF00 + byte: 0xDC00 + byte for byte in range(0x80, 0x100)}
    return entry["path"].translate(escaped)


def member_of(entry, data):
    kinds = {"file": tarfile.REGTYPE, "folder": tarfile.DIRTYPE, "symlink": tarfile.SYMTYPE, "hardlink": tarfile.LNKTYPE}
    return member(name_of(entry), data if entry["type"] == "file" else b"", type=kinds[entry["type"]],
                  linkname=entry.get("link", ""), mode=entry["mode"], mtime=entry["mtime"])


def read(*parts):
    with open(os.path.join(*parts), "rb") as file:
        return file.read()


def from_bundle(path):
    archive = tarfile.open(fileobj=io.BytesIO(zstd(read(path), "-d")))
    members = [(info, archive.extractfile(info).read() if info.isreg() else b"") for info in archive]
    texts = {info.name: data for info, data in members if info.name in (HEADER, LIST, MANIFEST)}
    return Bundle(texts, [pair for pair in members if pair[0].name not in texts])


def from_folder(path):
    bundle = Bundle({name: read(path, name) for name in (HEADER, LIST, MANIFEST)}, [])
    for entry in bundle.entries:
        bundle.members.append(member_of(entry, read(path, name_of(entry)) if entry["type"] == "file" else b""))
    return bundle


if __name__ == "__main__":
    source, output, *code = sys.argv[1:]
    bundle = from_folder(source) if os.path.isdir(source) else from_bundle(source)
    exec("\n".join(code))
    with open(output, "wb") as file:
        file.write(bundle.seal())
