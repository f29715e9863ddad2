#!/usr/bin/env bats
# Every old prefix is rewritten or named: in any spelling, in any kind of file, however often.
load ../helpers/common
load ../helpers/relocation

setup() {
    enter_test
    need python3 jq
    OLD="$PWD/研究 𠮷/env"
    small_env "$OLD"
    tiny_unpacker
}

# write FOLDER PREFIX <PYTHON: there, put(NAME, BYTES) writes a file and `p` is the prefix.
write() {
    python3 -c 'import gzip, json, lzma, pickle, struct, sys, urllib.parse, zlib
folder, p = sys.argv[1:]
def put(name, data):
    open(f"{folder}/share/{name}", "wb").write(data.encode() if isinstance(data, str) else data)
exec(sys.stdin.read())' "$@"
}

format_of() {
    tar -xOf "$1" .ptpack/header.json | jq .format
}

peak_kilobytes() {
    python3 -c 'import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)' "$@"
}

@test "JSON's escapes follow each move, in packed files and in added ones" {
    kernel='put(name, json.dumps({"argv": [p + "/bin/python"]}))'
    write "$OLD" "$OLD" <<<"name = 'packed.json'; $kernel"
    run -0 ptpack "$OLD" -o env.tar.zst
    [[ $output != *"old path"* && $(format_of env.tar.zst) == 2 ]]
    ptunpack -q env.tar.zst 一
    write 一 "$PWD/一" <<<"name = 'added.json'; $kernel"
    far=$PWD/$'é\t😀\xff'
    mv 一 "$far"
    ptunpack -q relocate "$far"
    write "$far" "$far" <<<"name = 'expected'; $kernel"
    cmp "$far"/share/{expected,packed.json}
    cmp "$far"/share/{expected,added.json}
    ptunpack verify "$far"
}

@test "a bundle that needs no newer record is of format 1, and a prefix that spoils JSON warns" {
    write "$OLD" "$OLD" <<<'put("raw.json", json.dumps([p] * 500, ensure_ascii=False))'
    ptpack -q "$OLD" -o env.tar.zst
    [[ $(format_of env.tar.zst) == 1 ]]
    ptunpack -q env.tar.zst new
    jq -e --arg new "$PWD/new" 'length == 500 and all(. == $new)' new/share/raw.json
    run -0 ptunpack env.tar.zst $'a\tb'
    [[ $output == *"spoils 1 JSON file: share/raw.json"* ]]
}

unwritable_forms() {
    cat <<'END'
b = p.encode() + b"/model"
put("url", "file://" + urllib.parse.quote(p) + "/x")
put("query", "?path=" + urllib.parse.quote_plus(p + "/x"))
put("repr", repr(b))
put("xml", p.encode("ascii", "xmlcharrefreplace"))
put("nested", json.dumps(json.dumps(p)))
put("staged", "$DESTDIR" + p + "/lib\n")
put("prose", "装在" + p + "里\n")
for name in "utf-16", "utf-16-be", "utf-32", "utf-32-be":
    put(name, p.encode(name))
put("proto", b"\n" + bytes([len(b)]) + b)
put("msgpack", b"\x81\xa4path\xd9" + bytes([len(b)]) + b)
put("pickle", pickle.dumps(p))
put("code.rdb", b"".join(struct.pack(">I", len(x)) + zlib.compress(x * 9) for x in (b"\0first", b)))
put("data.rds", gzip.compress(b * 9))
put("xz.rda", lzma.compress(b * 9))
field = b"\n=" + b"x" * 61
last = b"\n" + bytes([len(b)]) + b
put("long.pb", last + field * 5000)
put("late.pb", field * 5000 + last)
put("stream.pb", (b"?" + field) * 2 + bytes([len(last)]) + last)
put("line.pb", b'"' + bytes([len(b) + 3]) + b"X=" + b + b"\n")
put("php", b'%s\na:1:{i:0;s:%d:"file://%s";}' % (b, len(b) + 7, b))
put("netstring", b"%d:%s," % (len(b), b))
put("redis", b"$%d\r\n%s\r\n" % (len(b), b))
put("svn", b"V %d\n%s\nEND\n" % (len(b), b))
put("slashes", "//".join(p.rsplit("/", 1)))
put("dots", "/./".join(p.rsplit("/", 1)))
put("cache", gzip.compress(b * 9))
put("row.db", b"\0\3Q\x1d" + p.encode() + b"lib/x.so\0")
put("two.pickle", pickle.dumps([p, "/data/" + "x" * 44]))
put("two.msgpack", b"\x92\xd9" + bytes([len(p.encode())]) + p.encode() + b"\xa8/usr/lib")
END
}

@test "what cannot be rewritten stays as it is, and every such file is named" {
    unwritable_forms | write "$OLD" "$OLD"
    write "$OLD" "$OLD" <<<'for i in range(400): put(f"one-of-many-{i:03}.bin", p + "\0")'
    ptpack -q "$OLD" -o env.tar.zst 2>warnings
    ptunpack -q env.tar.zst new
    diff -r "$OLD/share" new/share
    diff <(cd "$OLD" && printf '%s\n' share/* | grep -v hello.txt | sort) <(grep -o 'share/[^,]*' warnings | sort)
}

@test "so it is with files that were added before a move" {
    ptpack -q "$OLD" -o env.tar.zst
    ptunpack -q env.tar.zst 一
    unwritable_forms | write 一 "$PWD/一"
    cp -r 一/share before
    mv 一 new
    ptunpack -q relocate new 2>warnings
    diff -r before new/share
    diff <(cd new && printf '%s\n' share/* | grep -v hello.txt | sort) <(grep -o 'share/[^,]*' warnings | sort)
}

@test "other folders and R's files without the prefix are not named" {
    write "$OLD" "$OLD" <<'END'
put("sibling.txt", p + "2\n" + p + ".bak\n")
put("sibling.bin", p + "2/lib\0")
put("clean.rdb", struct.pack(">I", 3) + zlib.compress(b"abc"))
put("clean.rdx", gzip.compress(b"abc"))
END
    run -0 ptpack "$OLD" -o env.tar.zst
    [[ $output != *"old path"* ]]
}

@test "eggs, wheels and zips are searched, and a large one is named as unsearched" {
    write "$OLD" "$OLD" <<'END'
import zipfile
for name, text in ("a.egg", f"P = '{p}/lib'\n" * 9), ("clean.whl", p + "2/lib\n" * 9), ("large.zip", " " * 70_000_000):
    with zipfile.ZipFile(f"{folder}/share/{name}", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.py", text)
END
    run -0 ptpack "$OLD" -o env.tar.zst
    [[ $output == *"stays in 1 binary"*": share/a.egg"*"may stay in 1 "*": share/large.zip"* ]]
}

@test "a prefix that is spelled from the home folder is named" {
    write "$OLD" "$OLD" <<'END'
put("tilde.cfg", "lib = ~/env/lib")
put("variable.sh", 'exec "${HOME}"/env/bin/python')
put("unrelated", "~/env2/lib /usr/bin/env /env/lib")
END
    HOME=${OLD%/env} run -0 ptpack "$OLD" -o env.tar.zst
    [[ $output == *"stays in 2 text files"*": share/tilde.cfg, share/variable.sh"* ]]
}

@test "hooks and scripts move whatever control characters they hold" {
    mkdir -p "$OLD/etc/conda/activate.d"
    printf 'PS1="\1x\2"\n# see (%s.)\n' "$OLD" | tee "$OLD/etc/conda/activate.d/hook" >"$OLD/share/a.R"
    ptpack -q "$OLD" -o env.tar.zst
    ptunpack -q env.tar.zst new
    grep -F "($PWD/new.)" new/etc/conda/activate.d/hook
    grep -F "($PWD/new.)" new/share/a.R
}

@test "a path that stayed in the first pack is named again in the second" {
    printf '\0%s/x\0' "$OLD" >"$OLD/share/built.bin"
    ptpack -q "$OLD" -o env.tar.zst
    ptunpack -q env.tar.zst new
    run -0 ptpack new -o again.tar.zst
    [[ $output == *"stays in 1 binary file"*": share/built.bin"* ]]
}

@test "a venv keeps the padded strings of a base that was unpacked" {
    need cc
    varied_env base
    mkdir -p {base,venv}/lib/python3.12 venv/bin
    touch base/lib/python3.12/os.py
    where_program base/bin/python3.12 "$PWD/base" -DPADDED
    conda_record base python 3.12 bin/python3.12:placeholder lib/python3.12/os.py
    ptpack -qf base -o base.tar.zst
    ptunpack -q base.tar.zst unpacked
    # As a tree from an unpacker that left conda's hashes as they were.
    cp base/conda-meta/python-*.json unpacked/conda-meta/
    printf 'home = %s\nversion = 3.12.0\n' "$PWD/unpacked/bin" >venv/pyvenv.cfg
    ln -s "$PWD/unpacked/bin/python3.12" venv/bin/python
    run -0 ptpack -f venv -o venv.tar.zst
    [[ $output != *"old path"* ]]
    ptunpack -q venv.tar.zst new
    [[ $(new/bin/python) == "$PWD/new/.ptpack/roots/python/share/hello.txt" ]]
}

@test "half a million occurrences take little memory, and move and come back exactly" {
    rows='put(name, "".join(f"{p}/{i * i % 1009}.png,{other}\n" for i in range(500000)))'
    write "$OLD" "$OLD" <<<"name = 'a.csv'; other = '$PWD/b/x'; $rows"
    small_env idle
    idle=$(peak_kilobytes ptpack -q -j 1 idle -o idle.tar.zst)
    limit=$((idle + 60000))
    # A sanitizer holds on to what was freed.
    export ASAN_OPTIONS=${ASAN_OPTIONS-}:quarantine_size_mb=1
    (($(peak_kilobytes ptpack -q -j 1 "$OLD" -o env.tar.zst --compress-level 1) < limit))
    (($(tar -xOf env.tar.zst .ptpack/files.jsonl | wc -c) < 100000))
    (($(peak_kilobytes ptunpack -q -j 1 env.tar.zst b) < limit))
    (($(peak_kilobytes ptunpack -q -j 1 verify b) < limit))
    yes "$PWD/b/added" | head -n 40000 >b/share/added.txt
    mv b c
    (($(peak_kilobytes ptunpack -q -j 1 relocate c) < limit))
    write c "$PWD/c" <<<"name = 'expected'; other = '$PWD/b/x'; $rows"
    cmp c/share/{expected,a.csv}
    [[ $(uniq c/share/added.txt) == "$PWD/c/added" ]]
}

@test "a series survives a second pack" {
    yes "$OLD" | head -n 101000 >"$OLD/share/list"
    ptpack -q "$OLD" -o env.tar.zst
    ptunpack -q env.tar.zst between
    ptpack -q between -o again.tar.zst
    [[ $(format_of again.tar.zst) == 2 ]]
    ptunpack -q again.tar.zst new
    yes "$PWD/new" | head -n 101000 | cmp - new/share/list
}

@test "numbered rows and a large CSV with a byte order mark are text, and move" {
    write "$OLD" "$OLD" <<'END'
put("shards.txt", "".join(f"{p}/part-{i}\n" for i in range(300)))
put("numbered.txt", "".join(f"{i}:{p}/a,cat\n{i}\n{p}/b\n" for i in range(300)))
put("excel.csv", "".join(f"{i},{p}/img_{i}.png,cat\n" for i in range(8000)).encode("utf-8-sig"))
END
    run -0 ptpack -q "$OLD" -o env.tar.zst
    [[ $output != *"old path"* ]]
    ptunpack -q env.tar.zst new
    run -1 grep -rF "$OLD" new/share
}
