#!/usr/bin/env bats
# Delta bundles.
load ../helpers/common
stub_unpacker

# contents BUNDLE-OR-DELTA [OPTION]...: the fingerprint of the env that it gives for /opt/env.
contents() {
    ptunpack -q -d /opt/env "$@" unpacked || return
    rm unpacked/.ptpack/{header.json,manifest.json,trailer}
    fingerprint unpacked
    rm -r unpacked
}

@test "a Python env's delta is under 1 MB, equals the full bundle, and outlives its base" {
    need micromamba
    without_bytecode create_env "$PWD/env" python=3.12 pip
    ptpack -q env -o 1.tar.zst --compress-level 1
    ptunpack -q 1.tar.zst old
    echo 'word = "new"' >env/lib/python3.12/site-packages/added.py
    rm env/lib/python3.12/this.py
    ptpack -q env -o 2.tar.zst --compress-level 1
    ptpack -q env -o delta.tar.zst --base 1.tar.zst
    rm -r env
    (($(stat -c %s delta.tar.zst) < 1000000))
    full=$(contents 2.tar.zst)
    [[ $(contents delta.tar.zst --base old) == "$full" ]]

    before=$(fingerprint old)
    ptunpack -q delta.tar.zst new --base old
    [[ $(fingerprint old) == "$before" && ! new/bin/python3.12 -ef old/bin/python3.12 ]]
    rm -r old
    ptunpack verify new
    new/bin/python -c 'import added, ssl; assert ssl.create_default_context().get_ca_certs()'
    for verdict in 1:2.12 0:2.17; do
        run "-${verdict%:*}" --separate-stderr ptpack check --json --target-glibc "${verdict#*:}" 2.tar.zst
        full=$output
        run "-${verdict%:*}" --separate-stderr ptpack check --json --target-glibc "${verdict#*:}" delta.tar.zst
        [[ $output == *findings* && $output == "$full" ]]
    done
}

@test "a chain of three deltas works on bases that were used, touched and moved" {
    small_env env
    mkdir env/lib/__pycache__
    echo bytecode >env/lib/__pycache__/module.cpython-312.pyc
    echo 'x = 1' >env/lib/module.py
    ptpack -q env -o 0.tar.zst
    ptunpack -q 0.tar.zst tree0 --touch
    for step in 1 2 3; do
        base=tree$((step - 1))
        echo rewritten >"$base/lib/__pycache__/module.cpython-312.pyc"
        echo results >"$base/share/output.log"
        mv "$base" "$base-moved"
        echo "$step" >"env/share/step$step"
        ptpack -q env -o "$step.tar.zst" --base "$((step - 1)).tar.zst"
        ptunpack -q - "tree$step" --base "$base-moved" <"$step.tar.zst"
        ptunpack verify "tree$step"
        [[ $("tree$step/bin/hello") == "$PWD/tree$step" ]]
    done
    diff -r env/share tree3/share
    [[ -d tree3/lib/__pycache__ && -z $(ls tree3/lib/__pycache__) ]]
}

@test "a file that only moved is not sent again" {
    small_env env
    head -c 2000000 /dev/urandom >env/share/weights
    ptpack -q env -o 1.tar.zst
    mv env/share/weights env/lib/model
    ptpack -q env -o delta.tar.zst --base 1.tar.zst
    (($(stat -c %s delta.tar.zst) < 100000))
    ptunpack -q 1.tar.zst old
    ptunpack -q delta.tar.zst new --base old
    cmp env/lib/model new/lib/model
}

@test "no base, the wrong base, or a changed one is refused by name, with nothing written" {
    small_env env
    ptpack -q env -o 1.tar.zst
    echo more >env/share/more
    ptpack -q env -o 2.tar.zst
    ptpack -q env -o delta.tar.zst --base 1.tar.zst
    ptunpack -q 1.tar.zst old
    ptunpack -q 2.tar.zst other
    wanted=$(jq -r '.files_sha256[:12]' old/.ptpack/header.json)
    mkdir out

    run -2 ptunpack delta.tar.zst out/new
    [[ $output == *"env (ID $wanted)"*--base* ]]
    run -3 ptunpack delta.tar.zst out/new --base other
    [[ $output == *"wrong base"*"$wanted"* ]]
    run -3 ptunpack delta.tar.zst out/new --base env
    echo edited >>old/bin/hello
    run -3 ptunpack delta.tar.zst out/new --base old
    [[ $output == *bin/hello* ]]
    ptunpack -qf 1.tar.zst old
    rm old/share/hello.txt
    run -3 ptunpack delta.tar.zst out/new --base old
    [[ $output == *share/hello.txt* && -z $(ls -A out) ]]
}

@test "a delta never changes its own base, and is no env without it" {
    need zstd
    small_env env
    ptpack -q env --target centos7
    cp env.tar.zst before
    run -2 ptpack -f env --base env.tar.zst
    cmp before env.tar.zst
    run -0 ptpack env --base env.tar.zst -o delta.tar.zst
    [[ $output == *"was packed for centos7"* ]]
    ptunpack -q env.tar.zst old
    run -2 ptunpack -f delta.tar.zst old --base old
    run -2 ptunpack delta.tar.zst old/new --base old
    mkdir plain
    tar -xf delta.tar.zst -C plain
    run -3 ptunpack relocate plain
}
