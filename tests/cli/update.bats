#!/usr/bin/env bats
# ptpack update, and its patches on the cluster.
load ../helpers/common
stub_unpacker

# An env whose large files do not compress, so that a delta is small only if they are patches.
patchable_env() {
    small_env env
    mkdir env/lib/__pycache__
    local file
    for file in share/weights lib/data-1.9.bin lib/__pycache__/module.cpython-312.pyc; do
        head -c 50000 /dev/urandom >"env/$file"
    done
    { echo "home = $PWD/env/share" && head -c 50000 /dev/urandom | base64; } >env/share/settings
}

is_small() {
    (($(stat -c %s "$1") < 20000))
}

# same_as_full TREE: it is what a full bundle of ./env gives.
same_as_full() {
    ptpack -qf env -o "$BATS_TEST_TMPDIR/full.out"
    ptunpack -q "$BATS_TEST_TMPDIR/full.out" full -d "$PWD/$1"
    diff -r -x header.json -x manifest.json -x trailer -x state.json full "$1"
}

options_of() {
    ptpack info --json "$1" | jq -r '.options | join(" ")'
}

@test "a chain of patches follows new versions and a return, on moved bases and through pipes" {
    patchable_env
    cp env/share/weights first-weights
    ptpack -q env -d /opt/env 2>/dev/null
    ptunpack -q env.tar.zst tree0 --touch
    old=env.tar.zst version=1.9 step=0
    for next in 1.10 2.0rc1 2.0; do
        step=$((step + 1))
        mv env/lib/data-{"$version","$next"}.bin
        echo "$step" | tee -a env/share/{weights,settings} env/lib/{data-*,__pycache__/*}
        ((step != 2)) || cp first-weights env/share/weights
        ptpack -q update "$old"
        old=env.update$step.tar.zst version=$next
        is_small "$old"
        mv "tree$((step - 1))" "moved$step"
        ptunpack -q - "tree$step" --base "moved$step" <"$old"
    done
    same_as_full tree3
}

@test "options are repeated from any folder, flags override them, and what is gone is said" {
    small_env env
    mkdir data more elsewhere
    touch env/share/{secret,notes}
    ptpack -q env --target centos7 --target-glibc 2.20 --exclude share/secret --env A=1 --env B=2 \
        --add data --add more=opt/more --provided 'libmpi*' --share --as named -o 0.tar.zst
    top=$PWD
    cd elsewhere
    ptpack -q update ../0.tar.zst
    [[ $(options_of ../0.update1.tar.zst) == "$(options_of ../0.tar.zst)" ]]

    rmdir ../more
    run -0 ptpack update ../0.update1.tar.zst --target el9 --env B=3 --exclude share/notes -o ../2.tar.zst
    [[ $output == *"cannot repeat --add: $top/more is gone"*"ptunpack update ./2.tar.zst ENV"* ]]
    [[ $(options_of ../2.tar.zst) == "--prefix=$top/env --as=named --target=el9 --provided=libmpi* \
--add=$top/data=opt/data --exclude=share/secret --exclude=share/notes --env=A=1 --env=B=3 --share" ]]

    run -0 ptpack ../env --base ../2.tar.zst --env A=1 --env C=4 -o plain.tar.zst
    [[ $output == *"was packed with "*--exclude=share/secret*"is packed with --env=C=4,"* ]]
    [[ $output != *--env=A=1* && $(ptpack info --json plain.tar.zst | jq .format) == 1 ]]
    mv ../env ../moved
    run -4 ptpack update ../2.tar.zst
    [[ $output == *"packed from $top/env, which is gone"*-p* ]]
    ptpack -q update ../2.tar.zst -p ../moved
}

@test "the waivers are repeated, and no new error is waived" {
    need cc
    small_env env
    cc -shared -fPIC -DNAME='"getrandom"' "$FIXTURES/loader/use.c" -o env/lib/libfirst.so
    ptpack -q env --target centos7 --allow 'lib/*'
    ptpack -q update env.tar.zst
    cp env/lib/lib{first,second}.so
    run -1 ptpack update env.update1.tar.zst
    [[ $output == *libsecond.so* && ! -e env.update2.tar.zst ]]
}

@test "a bundle that records no options starts a chain, with what its manifest shows" {
    need python3 zstd
    patchable_env
    mkdir data
    ptpack -q env --target centos7 --env A=1 --add data -o new.out
    "$HELPERS/forge.py" new.out env.tar.zst 'del bundle.manifest["options"]'
    ptunpack -q env.tar.zst old
    echo more >>env/share/weights
    run -0 ptpack update env.tar.zst --target-gpu v100
    [[ $output == *"does not record its options"*--exclude* ]]
    is_small env.update1.tar.zst
    run -4 ptpack update env.tar.zst
    [[ $output == *"already exists"*"ptpack update env.update1.tar.zst"*-f* ]]
    ptunpack -q env.update1.tar.zst new --base old
    cmp {env,new}/share/weights
    ptpack -q update env.update1.tar.zst
    ptpack info --json env.update2.tar.zst |
        jq -e '.target.glibc == "2.17" and .variables == ["A=1"] and .roots[1].place == "opt/data"'
}

@test "without earlier bundles a file travels whole, or the env does; check and info need none" {
    patchable_env
    mkdir plain alone
    ptpack -q env
    echo 1 >>env/share/weights
    ptpack -q env --base env.tar.zst -o plain/1.tar.zst
    ptpack -q update env.tar.zst -o alone/1.tar.zst
    ptpack check -q alone/1.tar.zst
    ptpack info alone/1.tar.zst | grep '^Delta of'
    run -2 ptpack info --files alone/1.tar.zst
    [[ $output == *"earlier bundles"* ]]

    echo 2 | tee -a env/share/weights env/lib/data-1.9.bin
    run -0 ptpack update plain/1.tar.zst
    [[ $output == *"1 changed file (50"*"will travel whole"* ]]
    ptunpack -q env.tar.zst tree0
    ptunpack -q plain/1.tar.zst tree1 --base tree0
    ptunpack -q plain/1.update1.tar.zst tree2 --base tree1
    same_as_full tree2

    run -0 ptpack update alone/1.tar.zst
    [[ $output == *"writing a full bundle"* ]]
    ptunpack -q alone/1.update1.tar.zst whole
    cp env.tar.zst 'alone/any name'
    run -2 ptpack update alone/1.tar.zst -fo 'alone/any name'
    [[ $output == *"builds on"* ]]
    ptpack -qf update alone/1.tar.zst
    is_small alone/1.update1.tar.zst
}

@test "every edited or missing file that a delta needs is named; bytecode stops nothing" {
    patchable_env
    for number in {1..60}; do echo "$number" >"env/share/same$number"; done
    ptpack -q env
    ptunpack -q env.tar.zst old
    echo more | tee -a env/share/{weights,settings} env/lib/__pycache__/*
    ptpack -q update env.tar.zst
    echo rewritten >old/lib/__pycache__/module.cpython-312.pyc
    ptunpack -q env.update1.tar.zst new --base old
    [[ -z $(ls new/lib/__pycache__) ]]
    rm old/lib/__pycache__/* old/share/same* old/share/weights
    echo edited >>old/share/settings
    run -3 ptunpack -q env.update1.tar.zst refused --base old
    [[ $output == *"settings: changed"*"weights: missing"*"the 62 files"*"full bundle"* ]]
    [[ $(grep -c 'share/same.*: missing' <<<"$output") == 60 && $output != *.pyc* && ! -e refused ]]
    run -4 ptpack env
    [[ $output == *'Add -f'*'ptpack update env.tar.zst' ]]
    run -4 ptpack update env.tar.zst --full
    [[ $output == *'refused it, add -f'*'ptpack update env.update1.tar.zst --full' ]]
    ptpack -qf update env.tar.zst --full
    ptunpack -q env.update1.tar.zst whole
    cmp {env,whole}/share/weights
}

@test "a signature is not repeated unasked, and covers a .run delta, alone and on its base" {
    need openssl
    patchable_env
    openssl genpkey -algorithm ed25519 -out key.pem
    openssl pkey -in key.pem -pubout -out key.pub
    ptpack -q env --sign key.pem -o env.run
    ptunpack -q env.run old
    echo more >>env/share/weights
    run -0 ptpack -q update env.run -o unsigned.tar.zst
    [[ $output == *"env.run is signed"*--sign* ]]
    run -3 ptunpack - new --base old --trust key.pub <unsigned.tar.zst
    ptpack -q update env.run --sign key.pem --trust key.pub
    ptunpack -q env.update1.run new --base old --trust key.pub
    ptunpack verify new --trust key.pub
    rm env.run
    ptpack check -q env.update1.run --trust key.pub
    printf X | dd of=env.update1.run bs=1 seek=100 conv=notrunc status=none
    run -3 ptpack check env.update1.run --trust key.pub
    [[ $output == *"program at its start"* ]]
}

@test "a project is packed again from any folder, without the bundles that lie in it" {
    small_env analysis/.pixi/envs/default
    head -c 50000 /dev/urandom >analysis/model
    (cd analysis && ptpack -q)
    ptunpack -q update analysis/analysis.tar.zst env
    for old in analysis analysis.update1; do
        echo "$old" >>analysis/model
        ptpack -q update "analysis/$old.tar.zst"
    done
    for step in 1 2; do
        is_small "analysis/analysis.update$step.tar.zst"
        ptunpack -q update "analysis/analysis.update$step.tar.zst" env
    done
    [[ $(ls env/project) == model ]]
    cmp {analysis,env/project}/model
    rm analysis/ptunpack
    run -0 ptpack diff analysis/analysis.update2.tar.zst analysis/.pixi/envs/default
    [[ $output == *'No difference'* ]]
    cp analysis/analysis.update{1,0}.tar.zst
    run -0 ptpack update analysis/analysis.update2.tar.zst
    [[ $output == *'earlier updates: project/analysis.update0.tar.zst, project/analysis.update1.tar.zst'$'\n'* ]]
    mv analysis moved
    run -4 ptpack update moved/analysis.update3.tar.zst
    [[ $output == *'Name the project with --project.' ]]
}

@test "a large file is patched in parts, and a damaged bundle only makes files travel whole" {
    patchable_env
    truncate -s 65M env/share/large
    cat env/share/weights >>env/share/large
    ptpack -q env
    ptunpack -q env.tar.zst old
    echo more >>env/share/large
    ptpack -q update env.tar.zst -o - >piped
    (($(stat -c %s piped) < 30000))
    ptunpack -q piped new --base old
    cmp {env,new}/share/large

    rm env/share/large
    echo more >>env/share/weights
    printf damage | dd of=env.tar.zst bs=1 seek=$(($(stat -c %s env.tar.zst) - 20000)) conv=notrunc status=none
    run -0 ptpack update env.tar.zst
    [[ $output == *"env.tar.zst: damaged"*"will travel whole"* ]]
    ptunpack -q env.update1.tar.zst newer --base old
    cmp {env,newer}/share/weights
}
