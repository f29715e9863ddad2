#!/usr/bin/env bats
# conda's records stay true for the files that we relocate, relink or replace.
load ../helpers/common

# As pixi writes it: sizes are those of the installed files, and an entry point has only "sha256".
# The record holds the prefix itself, before and after the rows.
pixi_record() {
    python3 - "$PWD/env" <<'END'
import hashlib, json, sys
prefix = sys.argv[1]
def row(path, kind, key):
    data = open(f"{prefix}/{path}", "rb").read()
    return {"_path": path, "path_type": kind, "sha256": "0" * 64, key: hashlib.sha256(data).hexdigest(), "size_in_bytes": len(data)}
rows = [row(path, "hardlink", "sha256_in_prefix") for path in ("bin/activate", "share/altered", 'share/é"}.txt')]
rows += [row("bin/tool", "unix_python_entry_point", "sha256"), row("bin/link", "softlink", "sha256_in_prefix")]
json.dump({"name": "tool", "version": "1", "extracted_package_dir": f"{prefix}/pkgs/tool", "files": [each["_path"] for each in rows],
           "paths_data": {"paths_version": 1, "paths": rows}, "link": {"source": f"{prefix}/pkgs/tool"}},
          open(f"{prefix}/conda-meta/tool-1-0.json", "w"), indent=2)
END
}

setup() {
    enter_test
    need python3 jq
    tiny_unpacker
    small_env env
    printf '#!%s/bin/python\n' "$PWD/env" | tee env/bin/{tool,activate} env/share/altered >'env/share/é"}.txt'
    ln -s hello env/bin/link
    pixi_record
    echo mine >>env/share/altered
    ptpack -q env -o env.tar.zst
    LONG=$PWD/$(printf 'long%.0s' {1..30})
}

# untrue ENV: the files whose installed hash or size is not what their record says.
untrue() {
    python3 - "$1" <<'END'
import glob, hashlib, json, sys
for record in glob.glob(f"{sys.argv[1]}/conda-meta/*.json"):
    for row in json.load(open(record))["paths_data"]["paths"]:
        data = open(f"{sys.argv[1]}/{row['_path']}", "rb").read()
        if hashlib.sha256(data).hexdigest() != row.get("sha256_in_prefix", row["sha256"]) or len(data) != row.get("size_in_bytes", len(data)):
            print(row["_path"])
END
}

only_the_altered_file_is_untrue() {
    [[ $(untrue "$1") == share/altered ]]
    ptunpack verify "$1"
}

@test "hashes and sizes are true after unpacking and moving, and the moves leave no trace" {
    ptunpack env.tar.zst a
    only_the_altered_file_is_untrue a
    mv a "$LONG"
    run -0 ptunpack relocate "$LONG"
    [[ $output != *edited* ]]
    only_the_altered_file_is_untrue "$LONG"
    mv "$LONG" c
    ptunpack relocate c
    mv c moved
    ptunpack env.tar.zst c
    diff -r c moved
}

@test "they are true in an export for --dest-prefix, and when its bundle lands elsewhere" {
    ptpack -q env --dest-prefix "$LONG" -o export.tar.gz
    mkdir "$LONG"
    tar -xf export.tar.gz -C "$LONG"
    only_the_altered_file_is_untrue "$LONG"
    ptpack -qf env --dest-prefix "$LONG" -o env.tar.zst
    ptunpack env.tar.zst a
    only_the_altered_file_is_untrue a
}

@test "a tree serves as a delta's base and packs again" {
    ptunpack env.tar.zst "$LONG"
    echo more >env/share/more
    ptpack -q env --base env.tar.zst -o delta.tar.zst
    ptunpack delta.tar.zst b --base "$LONG"
    only_the_altered_file_is_untrue b
    ptpack -q "$LONG" -o again.tar.zst
    ptunpack again.tar.zst c
    only_the_altered_file_is_untrue c
    [[ $(jq -r .link.source c/conda-meta/tool-1-0.json) == "$PWD/c/pkgs/tool" ]]
}

@test "another hash in a record is refused, but after an older ptunpack's move relocate repairs it" {
    need openssl
    openssl genpkey -algorithm ed25519 -out key.pem
    openssl pkey -in key.pem -pubout -out public.pem
    ptpack -qf env --sign key.pem -o env.tar.zst
    ptunpack env.tar.zst a
    sed -i "s/$(sha256sum <a/bin/tool | cut -c-64)/$(printf '%064d' 1)/" a/conda-meta/tool-1-0.json
    run -3 ptunpack verify a
    [[ $output == *"changed: conda-meta/tool-1-0.json"* ]]
    echo "{\"prefix\": \"$PWD/a\"}" >a/.ptpack/state.json
    run -3 ptunpack verify a --trust public.pem
    run -0 ptunpack verify a
    [[ $output == *"stale in 1 record"*"ptunpack relocate $PWD/a"* ]]
    ptunpack relocate a
    only_the_altered_file_is_untrue a
    ptunpack verify a --trust public.pem
}

@test "a file that was edited after unpacking stays altered through a move" {
    ptunpack env.tar.zst a
    echo edit >>a/bin/tool
    mv a b
    ptunpack relocate b
    [[ $(untrue b) == $'share/altered\nbin/tool' ]]
}

@test "a move that stopped with only the records replaced can be taken back" {
    ptunpack env.tar.zst "$LONG"
    ptunpack env.tar.zst a
    cp "$LONG"/conda-meta/*.json a/conda-meta/
    jq --arg prefix "$LONG" '.unfinished = [{$prefix}]' a/.ptpack/state.json >state
    mv state a/.ptpack/state.json
    ptunpack relocate a
    only_the_altered_file_is_untrue a
}

@test "claims that lie outside their file are refused" {
    need zstd
    "$HELPERS/forge.py" env.tar.zst forged.tar.zst 'bundle.entry("conda-meta/hello-1.0-0.json")["claims"][0]["offset"] = 9999'
    run -3 ptunpack forged.tar.zst a
    [[ $output == *"a claim is out of place"* ]]
}

@test "conda doctor finds nothing altered in a real env" {
    need micromamba
    ptpack -q "$(python_env)" --compress-level 1 -o real.tar.zst
    ptunpack -q real.tar.zst real
    run -0 env -u REQUESTS_CA_BUNDLE "$(managers_env)/bin/conda" doctor --prefix "$PWD/real"
    [[ $output == *"no packages with altered files"* ]]
}
