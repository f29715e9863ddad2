# Verdicts on real conda-forge envs.
load ../helpers/common

setup() {
    need micromamba jq
    cd "$BATS_TEST_TMPDIR" || return
}

errors() {
    jq -r '.findings[] | select(.severity == "error") | "\(.package) \(.file) \(.version)"' <<<"$output"
}

@test "PyTorch with MKL has exactly one error on glibc 2.17, and none on 2.28" {
    env=$(torch_env)
    run -1 --separate-stderr ptpack check --json --target-glibc 2.17 "$env"
    [[ $(errors) == 'onednn lib/libdnnl.so.3.13 GLIBC_2.27' ]]
    [[ $(jq -c '.findings[] | select(.severity == "error") | .symbols' <<<"$output") == '["expf","logf","powf"]' ]]
    [[ $(jq -r .floor.glibc <<<"$output") == 2.27 ]]
    run -0 ptpack check --strict --target el8 "$env"
    [[ $output == *"can run on el8"* && $output != *libmkl* ]]
}

@test "a plain Python draws no warning, from a preset or on a bare node" {
    need_node
    on_node 2.17 -- ptunpack probe >node.json
    for target in centos7 node.json; do
        run -0 ptpack check --strict --target "$target" "$(python_env)"
        [[ $output == *"can run"* ]]
    done
}

@test "a compiler's sysroot is a warning, and its files are not judged" {
    env=$(real_env gcc gcc_linux-64 sysroot_linux-64=2.34)
    run -0 --separate-stderr ptpack check --json --target centos7 "$env"
    [[ $(jq -r '.findings[] | select(.severity != "note") | .rule' <<<"$output") == sysroot ]]
}

@test "Python, SciPy and command-line tools have no error on a probed glibc 2.17" {
    need_node
    on_node 2.17 -- ptunpack probe >node.json
    for env in "$(python_env)" "$(scipy_env)" "$(without_bytecode real_env tools python git perl curl)"; do
        run -0 --separate-stderr ptpack check --json --target node.json "$env"
        [[ -z $(errors) ]]
    done
}

@test "an aarch64 env passes for its own architecture alone" {
    env=$(CONDA_SUBDIR=linux-aarch64 real_env aarch64 gsl)
    run -0 ptpack check --target centos7 --target-arch aarch64 "$env"
    run -1 --separate-stderr ptpack check --json --target centos7 --target-arch x86_64 "$env"
    [[ $(jq -r '.findings[] | select(.severity == "error") | .rule' <<<"$output") == architecture ]]
}

@test "the SciPy bundle gets its env's verdicts, and glibc 2.12 refuses it and keeps nothing" {
    need_node
    env=$(scipy_env)
    mkdir node
    ptpack pack -q --compress-level 1 "$env" -o node/sci.tar.zst
    # The remedies differ: a bundle must be packed again.
    verdict='{ok, floor, findings: [.findings[] | del(.remedy)]}'
    for target in 0:2.17 1:2.12; do
        run "-${target%:*}" --separate-stderr ptpack check --json --target-glibc "${target#*:}" "$env"
        jq "$verdict" <<<"$output" >of-env
        run "-${target%:*}" --separate-stderr ptpack check --json --quick --target-glibc "${target#*:}" node/sci.tar.zst
        jq "$verdict" <<<"$output" | diff of-env -
    done
    before=$(ls -A node)
    run -1 on_node 2.12 -- ptunpack sci.tar.zst sci
    [[ $output == *GLIBC_2.1[47]* ]]
    [[ $(ls -A node) == "$before" ]]
    run -0 on_node 2.17 -- ptunpack check --quick sci.tar.zst
}
