#!/usr/bin/env bats
# The spellings by which conda's records ask for a CPU.
load ../helpers/common

# asks SPEC: prints the CPU level that an env needs for a package with that spec, and its warnings.
asks() {
    local report
    install -D /dev/null env/share/fast
    conda_record env fast 1.0 share/fast
    jq --arg spec "$1" '.depends = [$spec]' env/conda-meta/fast-1.0-0.json >record.json
    mv record.json env/conda-meta/fast-1.0-0.json
    echo '{"glibc": "2.17", "cpu_level": 4}' >v4.json
    verdict ptpack check env --json --target v4.json || return
    jq -r '[.floor.cpu // empty, .findings[].rule] | join(" ")' <<<"$report"
}

@test "a CPU level is read in each of conda's spellings, or else named as not understood" {
    need jq
    for spec in ' >= 3' '>2' '[version=">=3"]' ' * *x86_64_v3' '=3=2_haswell' ' >=2, >=3 , <5' ' 4|3'; do
        [[ $(asks "_x86_64-microarch-level$spec") == x86-64-v3 ]]
    done
    [[ $(asks '__archspec 1 haswell') == x86-64-v3 ]]
    [[ $(asks '__archspec 1.* ^(zen4|skylake_avx512)$') == x86-64-v4 ]]
    for spec in __cuda '__glibc >=2.17,<3.0.a0' '__archspec 1.* x86_64' '_x86_64-microarch-level <4'; do
        [[ -z $(asks "$spec") ]]
    done
    for spec in '__archspec 1 newlake' '_x86_64-microarch-level >=v3'; do
        [[ $(asks "$spec") == dependency-not-understood ]]
    done
}
