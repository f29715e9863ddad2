#!/usr/bin/env bats
# run DELTA --base BUNDLE.
load ../helpers/common
stub_unpacker

# A chain of a full bundle, a plain delta and a patch.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    export CHAIN=$PWD/chain
    mkdir chain
    small_env demo
    seq 20000 >demo/share/numbers
    ptpack -q demo -o chain/1.tar.zst
    echo 2 >demo/share/added
    ptpack -q demo -o chain/2.tar.zst --base chain/1.tar.zst
    echo 3 >>demo/share/numbers
    ptpack update -q chain/2.tar.zst -o chain/3.tar.zst
}

# is_third TREE
is_third() {
    ptunpack verify "$1" && cmp "$1/share/numbers" "$BATS_FILE_TMPDIR/demo/share/numbers"
}

@test "a patch runs on a chain that lies beside its base, and only its own tree stays" {
    cp "$CHAIN/3.tar.zst" .
    ptunpack info 3.tar.zst --json | jq -e '.format == 3'
    tree=$(ptunpack run 3.tar.zst --base "$CHAIN/2.tar.zst" --dir cache -- hello)
    [[ $tree == "$PWD/cache/$(ls -A cache)" ]]
    is_third "$tree"
    ptunpack info "$tree" --files | grep -q share/added
    [[ $(ptunpack run 3.tar.zst --base gone --dir cache -- hello) == "$tree" ]]
}

@test "bases in other folders are named in any order, as bundles or trees, and a lack is named" {
    for n in 1 2 3; do
        mkdir "$n"
        cp "$CHAIN/$n.tar.zst" "$n/env"
    done
    run -125 ptunpack run 3/env --dir cache -- true
    [[ $output == *'3/env is a delta bundle, which needs its base'*--base* ]]
    run -125 ptunpack run 3/env --base 2/env --dir cache -- true
    [[ $output == *'2/env is a delta bundle, which needs its base'* ]]
    run -125 ptunpack run 3/env --base 1/env --dir cache -- true
    [[ $output == *'wrong base: 1/env'* && ! -e cache ]]
    is_third "$(ptunpack run 3/env --base 1/env --base 2/env --dir cache -- hello)"
    ptunpack -q 1/env tree
    rm 1/env
    is_third "$(ptunpack run 3/env --base 2/env --base tree --dir other -- hello)"
}

@test "a base that is cached is not unpacked again, unless a job has edited it" {
    cp -r "$CHAIN" chain
    base=$(ptunpack run chain/2.tar.zst --base chain/1.tar.zst --dir cache -- hello)
    printf damage | dd of=chain/1.tar.zst bs=1 seek=100 conv=notrunc status=none
    tree=$(ptunpack run chain/3.tar.zst --base chain/2.tar.zst --dir cache -- hello)
    is_third "$tree"
    rm -r "$tree"
    echo edited >"$base/share/numbers"
    run -125 ptunpack run chain/3.tar.zst --base chain/2.tar.zst --dir cache -- hello
    [[ $output == *"the delta's base: chain/1.tar.zst"* && $(ls -A cache) == "${base##*/}" ]]
    is_third "$(ptunpack run "$CHAIN/3.tar.zst" --base "$CHAIN/2.tar.zst" --dir cache -- hello)"
}

@test "a base that this host cannot run serves the delta that mends it" {
    small_env demo
    cc -shared -fPIC -o libgone.so -xc /dev/null
    cc -shared -fPIC -o demo/lib/libneedy.so -xc /dev/null -Wl,--no-as-needed -L. -lgone
    ptpack -q demo -o old.tar.zst --provided libgone.so
    rm demo/lib/libneedy.so
    ptpack -q demo -o new.tar.zst --base old.tar.zst
    run -0 ptunpack run new.tar.zst --base old.tar.zst --dir cache -- true
    [[ -z $output ]]
    run -0 ptunpack run old.tar.zst --dir cache -- true
    [[ $output == *libgone.so* ]]
}
