#!/usr/bin/env bats
load ../helpers/common

COMMANDS=('ptpack '{pack,update,check,info,diff,targets} 'ptunpack '{unpack,probe,check,relocate,verify,run,clean})

# The completions start the programs from shells of their own, and ignore how they end.
setup_file() {
    local program
    for program in ptpack ptunpack; do
        printf '#!/usr/bin/env bash\n%s\nwatched %q "$@"\n' "$(declare -f watched)" "$(type -P "$program")" \
            >"$BATS_FILE_TMPDIR/$program"
        chmod +x "$BATS_FILE_TMPDIR/$program"
    done
}

setup() {
    enter_test
    PATH=$BATS_FILE_TMPDIR:$PATH
}

# bash_offers WORD...: the completions of the last word, sorted.
bash_offers() {
    # shellcheck disable=SC2016
    bash -c '. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _ptpack "$1" "${@: -1}" "${@: -2:1}"; printf "%s\n" "${COMPREPLY[@]}"' \
        "$SOURCE/src/cli/completions/ptpack.bash" "$@" | sort
}

zsh_shows() {
    HOME=$PWD timeout 60 "$HELPERS/zsh-complete" "$SOURCE/src/cli/completions" "$1"
}

# options_in_help PROGRAM COMMAND
options_in_help() {
    "$@" --help | cut -c-33 | grep -oE -- '^ +(-., )?--[a-z0-9-]+' | grep -oE -- '--.*' | sort
}

@test "bash offers each command's options as --help lists them" {
    local words
    for command in "${COMMANDS[@]}"; do
        read -ra words <<<"$command"
        options_in_help "${words[@]}" >wanted
        grep -qx -- --help wanted
        diff wanted <(bash_offers "${words[@]}" --)
    done
}

@test "bash offers commands, values and files" {
    [[ $(bash_offers ptpack '' | xargs) == 'check diff info pack targets trace try update' ]]
    [[ $(bash_offers ptunpack r | xargs) == 'relocate rollback run' ]]
    [[ $(bash_offers ptpack --target cen) == *centos7* ]]
    [[ $(bash_offers ptpack --format = sq) == squashfs ]]
    mkdir 'my folder'
    touch 'my file'
    [[ $(bash_offers ptunpack run --dir my) == 'my folder' ]]
    [[ $(bash_offers ptpack --project my) == 'my folder' ]]
    [[ $(bash_offers ptpack -o my) == $'my file\nmy folder' ]]
    [[ $(bash_offers ptpack info --json my) == $'my file\nmy folder' ]]
    [[ -z $(bash_offers ptpack --allow my) ]]
    [[ $(bash_offers ptunpack run env -- printen) == *printenv* ]]
}

@test "zsh offers each command's options as --help lists them" {
    need zsh
    local words
    for command in "${COMMANDS[@]}"; do
        read -ra words <<<"$command"
        options_in_help "${words[@]}" >wanted
        grep -qx -- --help wanted
        diff wanted \
            <(zsh_shows "$command --" | sed 's| -- .*||' | grep -oE -- '--[a-z][a-z0-9-]*' | sort -u)
    done
}

@test "zsh offers commands and values" {
    need zsh
    [[ $(zsh_shows 'ptunpack rel') == *relocate* ]]
    [[ $(zsh_shows 'ptpack --target cen') == *centos* ]]
    [[ $(zsh_shows 'ptpack --format=sq') == *squashfs* ]]
    [[ $(zsh_shows 'ptunpack run env -- printen') == *printenv* ]]
}
