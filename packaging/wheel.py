"""packaging/wheel.py TREE VERSION ARCH FOLDER: writes a wheel that installs TREE.

It holds no Python: bin/ becomes the env's scripts, and the rest lies beside that folder.
"""
import base64
import csv
import hashlib
import io
import os
import stat
import sys
import time
import zipfile
from pathlib import Path
from typing import Iterator, NamedTuple

SUMMARY = "Move a conda env or venv to a cluster with no network, no root and an old glibc"
EARLIEST_ZIP_TIME = 315532800


class Member(NamedTuple):
    name: str
    content: bytes
    mode: int = 0o644


def platforms(arch: str) -> list[str]:
    """The programs are static, so any libc will do."""
    return [f"manylinux_2_17_{arch}", f"manylinux2014_{arch}", f"musllinux_1_1_{arch}"]


def installed_files(tree: Path, data: str) -> Iterator[Member]:
    for path in sorted(tree.rglob("*")):
        if not path.is_file():
            continue
        place = path.relative_to(tree)
        name = f"scripts/{place.name}" if place.parts[0] == "bin" else f"data/{place}"
        yield Member(f"{data}/{name}", path.read_bytes(), stat.S_IMODE(path.stat().st_mode))


def metadata_files(tree: Path, info: str, version: str, arch: str) -> Iterator[Member]:
    documents = tree / "share/doc/ptpack"
    metadata = (
        f"Metadata-Version: 2.1\nName: ptpack\nVersion: {version}\nSummary: {SUMMARY}\n"
        "Description-Content-Type: text/markdown\n\n"
    )
    wheel = "Wheel-Version: 1.0\nGenerator: ptpack\nRoot-Is-Purelib: false\n" + "".join(
        f"Tag: py3-none-{platform}\n" for platform in platforms(arch)
    )
    yield Member(f"{info}/licenses/NOTICES", (documents / "NOTICES").read_bytes())
    yield Member(f"{info}/METADATA", metadata.encode() + (documents / "README.md").read_bytes())
    yield Member(f"{info}/WHEEL", wheel.encode())


def record(members: list[Member], name: str) -> Member:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for member in members:
        digest = base64.urlsafe_b64encode(hashlib.sha256(member.content).digest()).rstrip(b"=")
        rows.writerow([member.name, f"sha256={digest.decode()}", len(member.content)])
    rows.writerow([name, "", ""])
    return Member(name, text.getvalue().encode())


def write_wheel(tree: Path, version: str, arch: str, folder: Path) -> None:
    name = f"ptpack-{version}"
    info = f"{name}.dist-info"
    members = [*installed_files(tree, f"{name}.data"), *metadata_files(tree, info, version, arch)]
    members.append(record(members, f"{info}/RECORD"))

    date = time.gmtime(max(int(os.environ["SOURCE_DATE_EPOCH"]), EARLIEST_ZIP_TIME))[:6]
    path = folder / f"{name}-py3-none-{'.'.join(sorted(platforms(arch)))}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for member in members:
            entry = zipfile.ZipInfo(member.name, date)
            entry.external_attr = (stat.S_IFREG | member.mode) << 16
            wheel.writestr(entry, member.content, zipfile.ZIP_DEFLATED, compresslevel=4)


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    write_wheel(Path(sys.argv[1]), sys.argv[2], sys.argv[3], Path(sys.argv[4]))
