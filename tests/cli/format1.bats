#!/usr/bin/env bats
# What released versions wrote must open for ever. Never edit this file's expectations, nor
# fixtures/format1*: add a format beside them.
load ../helpers/common
load ../helpers/format1

frozen_bundle() {
    need python3 zstd
    frozen_tree packed /home/me/env /home/me/mpi
    "$HELPERS/forge.py" packed env.tar.zst
}

# is_relocated_for TREE PREFIX MPI
is_relocated_for() {
    frozen_tree expected "$2" "$3"
    diff -r --no-dereference --exclude .ptpack expected "$1"
    rm -r expected
    ptunpack verify "$1"
}

@test "a format 1 bundle unpacks whole, from a file and from a pipe, and runs" {
    frozen_bundle
    ptunpack env.tar.zst a -d /opt/env --map /home/me/mpi=/sw/mpi
    is_relocated_for a /opt/env /sw/mpi
    ptunpack - b -d /b <env.tar.zst
    is_relocated_for b /b /home/me/mpi
    [[ $(ptunpack run env.tar.zst --dir cache -- hello) == "$PWD/cache/"* ]]
}

@test "a format 1 bundle keeps its target, waivers, packages and needs" {
    frozen_bundle
    ptpack check env.tar.zst --json | jq -e '.ok and .floor.glibc == "2.27"
        and any(.findings[]; .waived and .symbols == ["expf"] and .package == "hello")'
    ptpack info env.tar.zst --json | jq -e '.provided == ["libmpi*"] and .longest_prefix == 255
        and .variables == ["DATA={prefix}/share"] and .packages[0].license == "MIT"'
}

@test "a format 1 tree verifies and moves, whether ptunpack or plain tar opened it" {
    frozen_tree plain /home/me/env /home/me/mpi
    ptunpack relocate plain -d /opt/env
    is_relocated_for plain /opt/env /home/me/mpi

    frozen_tree unpacked /first/place /sw/mpi
    echo '{"prefix":"/first/place","maps":[{"from":"/home/me/mpi","to":"/sw/mpi"}]}' \
        >unpacked/.ptpack/state.json
    ptunpack verify unpacked
    ptunpack relocate unpacked -d /second
    is_relocated_for unpacked /second /sw/mpi
}

@test "format 1 profiles are read without complaint, and give their verdicts" {
    frozen_bundle
    run -0 --separate-stderr ptpack check env.tar.zst --json --target "$FIXTURES/format1-profiles/by-hand.json"
    # shellcheck disable=SC2154
    [[ -z $stderr ]]
    run -1 --separate-stderr ptpack check env.tar.zst --json --target "$FIXTURES/format1-profiles/probed.json"
    [[ -z $stderr ]]
    jq -e '([.findings[] | select(.severity == "error")] | length == 2)
        and any(.findings[]; .version == "GLIBC_2.27")' <<<"$output"
}
