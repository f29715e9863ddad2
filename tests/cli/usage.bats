#!/usr/bin/env bats
# The command line itself, and the manuals that describe it.
load ../helpers/common

@test "--help has examples, and --version a version" {
    for program in ptpack ptunpack; do
        run -0 "$program" --help
        [[ $output == *Usage:*Options:*Examples:* ]]
        run -0 "$program" --version
        [[ $output =~ ^$program\ [0-9]+\.[0-9]+.*\(bundle\ format\ 3\)$ ]]
    done
    run -0 ptpack info --help
    [[ $output == *--sbom* && $output != *--compress-level* ]]
}

# options_of PROGRAM [COMMAND]: the long options in its --help, in their order.
options_of() {
    "$@" --help | sed -nE 's/^  (-., |    )(--[a-z0-9-]+).*/\2/p'
}

@test "--help gives a few options, and a command's gives each of its own once, those first" {
    for words in 'ptpack pack' 'ptunpack unpack'; do
        options_of "${words% *}" >few
        options_of "${words% *}" "${words#* }" >all
        count=$(wc -l <few)
        ((count >= 3 && count <= 10))
        diff few <(head -n "$count" all)
        [[ -z $(sort all | uniq -d) ]]
    done
    options_of ptpack update >all
    grep -qx -- --sign all
    for option in --base=x --arcroot=x --zip-symlinks --dest-prefix=/x; do
        run -1 grep -x -- "${option%=*}" all
        run -2 ptpack update old.tar.zst "$option"
        [[ $output == *"update has no option ${option%=*}"* ]]
    done
}

@test "every option in --help is in the man page, which formats without warnings" {
    need man
    for program in ptpack ptunpack; do
        MANWIDTH=200 LC_ALL=C man --warnings -l "$SOURCE/doc/$program.1" >page 2>warnings
        [[ ! -s warnings ]]
        commands=$("$program" --help | sed -nE '/^Usage:/,/^$/s/^  [a-z]+ \[?([a-z]+).*/\1/p')
        for command in $commands; do options_of "$program" "$command"; done | sort -u >options
        grep -qx -- --json options
        for option in $(<options); do
            grep -qE -- "$option([^a-z0-9-]|$)" page || { echo "$program.1 lacks $option" && false; }
        done
    done
}

@test "wrong usage gives status 2 and names the cause" {
    small_env env
    while IFS='|' read -r cause words; do
        read -ra words <<<"$words"
        run -2 "${words[@]}"
        [[ $output == *"$cause"* ]]
    done <<'END'
unknown option --frobnicate|ptpack --frobnicate
-o needs a value|ptpack env -o
no option --sign|ptpack check env --sign key
one operand too many|ptpack env other
operand is missing|ptunpack
name the env once|ptpack env -n other
-j takes|ptpack env -j many
--compress-level takes|ptpack env --compress-level 20
unknown format|ptpack env --format rar
empty value|ptpack env --output=
is for exports|ptpack env --arcroot top
is an export|ptpack env -o env.zip --sign key
active|ptpack check
did you mean check|ptpack chekc env
is a command of ptpack|ptunpack diff env
END
    [[ $(ls -A) == env ]]
}

@test "a command's name wins over a path, wherever the options stand" {
    small_env check
    run -0 ptpack -q pack check -o bundle.tar.zst
    run -2 ptpack check
    run -0 ptpack -j1 check ./check
}

@test "conda-pack's command line is accepted" {
    small_env env
    ptpack --prefix env --output env.tgz --format infer --force --quiet --n-threads -1 \
        --compress-level 0 --arcroot '' --ignore-missing-files --ignore-editable-packages \
        --zip-symlinks --exclude 'share/*' --include '*.txt'
    tar -tzf env.tgz | grep -x share/hello.txt
}

@test "results that cannot be written are a failure" {
    small_env env
    run -4 bash -c 'ptpack check env --json >/dev/full'
    [[ $output == *"No space left"* ]]
}
