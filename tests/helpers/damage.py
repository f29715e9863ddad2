#!/usr/bin/env python3
"""damage.py flip|cut|append BUNDLE [PTUNPACK OPTION]...

Damages a bundle in many ways, and fails unless ptunpack refuses each, from a file and from a
pipe, with status 3 and nothing left behind. It takes both ends and a seeded sample between.
"""
import os
import random
import subprocess
import sys

kind, path, *options = sys.argv[1:]
with open(path, "rb") as file:
    whole = file.read()
chance = random.Random(1)
offsets = [*range(8), *chance.sample(range(len(whole) - 228), 30), *range(len(whole) - 231, len(whole), 7), len(whole) - 1]
variants = {
    "flip": [whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1:] for at in offsets],
    "cut": [whole[:at] for at in offsets + [len(whole) - 228]],
    "append": [whole + b"\0", whole + b"\n", whole + bytes(300000), whole + whole, b"\0" + whole],
}[kind]

os.mkdir("damage")
for number, damaged in enumerate(variants):
    with open("damaged.tar.zst", "wb") as file:
        file.write(damaged)
    for source in ("damaged.tar.zst", "-"):
        result = subprocess.run(["ptunpack", *options, source, "damage/env"], input=damaged, capture_output=True)
        context = (kind, number, source, result.returncode, result.stderr)
        assert result.returncode == 3, context
        assert kind != "cut" or b"truncated" in result.stderr, context
        assert not os.listdir("damage"), context
os.rmdir("damage")
