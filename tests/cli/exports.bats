#!/usr/bin/env bats
# Exports start where they are opened, with no further step.
# shellcheck disable=SC2016 # the scripts in single quotes are for other shells
load ../helpers/common
load ../helpers/envs

# script FILE LINE...
script() {
    printf '%s\n' "${@:2}" >"$1"
    chmod +x "$1"
}

# Gives home/env interpreters that say that they are the env's, and a script for each.
add_scripts() {
    local env=$HERE/home/env
    script "$env/bin/python3" '#!/bin/sh' "WHOSE=own exec $SYSTEM_PYTHON \"\$@\""
    script "$env/bin/perl" '#!/bin/sh' 'WHOSE=own exec /usr/bin/perl "$@"'
    script "$env/bin/bash" '#!/bin/sh' 'WHOSE=own exec /bin/bash "$@"'
    script "$env/bin/bound" "#!$env/bin/python3 -E" '# coding: latin-1' '"doc"' 'import os, sys' \
        'print(os.environ["WHOSE"], __doc__, sys.flags.ignore_environment, sys.argv[1])'
    script "$env/bin/searching" '#!/usr/bin/env python3' 'import os; print(os.environ["WHOSE"])'
    script "$env/bin/in-perl" "#!$env/bin/perl -w" 'print "$ENV{WHOSE} $^W\n";'
    script "$env/bin/in-bash" "#!$env/bin/bash" "echo \$WHOSE '$env/share'"
}

@test "the command that pack prints opens each kind of tar, with busybox too" {
    need_node
    stub_unpacker
    small_env env
    mkdir node
    local format
    for format in tar tar.gz tar.bz2 tar.xz; do
        run -0 ptpack env -o "node/env.$format" -d "/work/$format" --compress-level 1
        on_node 2.17 -- sh -c "${lines[-1]#*And type there:}"
        [[ $(<"node/$format/share/hello.txt") == greetings ]]
    done
}

@test "scripts start the env's own interpreters, and conda-unpack makes them a bundle's" {
    need python3 perl
    add_scripts
    ptpack -q home/env -o env.tar
    ptpack -q home/env -o env.tar.zst
    mv home away
    mkdir 'a b'
    tar -xf env.tar -C 'a b'
    ln -s 'a b' environment
    ln -s environment/bin/bound link
    [[ $(PATH=/nowhere ./link 'x y') == 'own doc 1 x y' ]]
    [[ $(environment/bin/python3 environment/bin/bound z) == 'own doc 0 z' ]]
    [[ $(environment/bin/searching) == own && $(environment/bin/in-perl) == 'own 1' ]]
    [[ $(environment/bin/in-bash) == "own $HERE/a b/share" && $(environment/bin/hello) == "$HERE/a b" ]]
    ptunpack verify -q 'a b'

    mv 'a b' new
    new/bin/conda-unpack -v
    ptunpack verify -q new
    mv new exported
    ptunpack -q env.tar.zst new
    diff -r -x .ptpack exported new
}

@test "a relative --dest-prefix is written where a file cannot find the tree, for exports only" {
    put home/env/share/config "data = $HERE/home/env/share"
    ptpack -q home/env -d ./environment -o env.tar
    mkdir environment
    tar -xf env.tar -C environment
    [[ $(<environment/share/config) == 'data = ./environment/share' ]]
    [[ $(sh -c '. environment/bin/activate; cd /; hello') == "$HERE/environment" ]]
    ptunpack verify -q environment
    ptunpack relocate -q environment
    [[ $(<environment/share/config) == "data = $HERE/environment/share" ]]
    run -2 ptpack home/env -d ./environment -o env.tar.zst
}

@test "-f makes the output's folder, but not in the env, and not for a pack that fails" {
    run -4 ptpack home/env -o out/deep/env.tar
    run -4 ptpack -f home/env -o home/env/out/env.tar
    run -4 ptpack -f home/env -o out/deep/env.tar --add missing
    [[ ! -e out && ! -e home/env/out ]]
    ptpack -q -f home/env -o out/deep/env.tar
    [[ -s out/deep/env.tar ]]
}

@test "a zip holds copies, unless --zip-symlinks is given" {
    need python3 bsdtar
    ln -s hello home/env/bin/alias
    ln -s share home/env/data
    ln -s hello.txt home/env/share/same.txt
    ln -s . home/env/lib/loop
    run -0 ptpack -q home/env -o copies.zip --no-zip-64
    [[ $output == *"1 symlink that no copy can replace"*lib/loop* ]]
    "$SYSTEM_PYTHON" -m zipfile -e copies.zip new
    [[ $(<new/data/same.txt) == greetings && $(sh new/bin/alias) == "$HERE/new" ]]
    ptpack -q home/env -o links.zip --zip-symlinks
    [[ $(bsdtar -tvf links.zip | grep -c ^l) == 4 ]]
}

@test "on glibc 2.17, a venv's tar and zip start with their packages, base and editable project" {
    need_node
    need bsdtar
    "$(python_env)/bin/python" -m venv --without-pip home/venv
    put home/project/mine.py
    put "home/venv/$SITE/project.pth" "$HERE/home/project"
    script home/venv/bin/tool "#!$HERE/home/venv/bin/python" 'import mine, sqlite3, ssl, sys, zoneinfo' \
        'assert ssl.create_default_context().get_ca_certs()' 'zoneinfo.ZoneInfo("Asia/Tokyo")' \
        'print(sys.prefix, sys.base_prefix)'
    for format in tar zip; do
        ptpack -q home/venv -o "env.$format" --compress-level 0 "${WITHOUT_BULK[@]}" --exclude '*.pyc'
        mkdir -p "node/$format"
        bsdtar -xf "env.$format" -C "node/$format"
        [[ $(on_node 2.17 -- "$format/bin/tool") == "/work/$format /work/$format/.ptpack/roots/python" ]]
    done
    [[ -z $(find node/zip -type l) ]]
    put node/custom/sitecustomize.py
    [[ $(on_node 2.17 -- env PYTHONPATH=custom zip/bin/tool) == "/work/zip "* ]]
    [[ $(on_node 2.17 -- zip/bin/python -Sc 'import os; print(os.getenv("_PTPACK_PYTHON"))') == None ]]
    run -0 on_node 2.17 -- sh -c 'zip/bin/conda-unpack -q && ptunpack verify -q zip && zip/bin/tool'
    [[ $output == "/work/zip /work/zip/.ptpack/roots/python" ]]
}

@test "a script that looks for python3 in PATH gets the env's, or is named" {
    need python3
    add_scripts
    local env=home/env whose='import os, sys; print(os.environ["WHOSE"], sys.flags.isolated)'
    script "$env"/share/tool.py '#!/usr/bin/env python3' "$whose"
    ln -s ../share/tool.py "$env"/bin/linked
    script "$env"/bin/split '#!/usr/bin/env -S A=b python3 -u -I' "$whose"
    script "$env"/bin/short '#!/bin/env python3' "$whose"
    script "$env"/bin/wrapper '#!/bin/sh -eu' "exec python3 -c '$whose'"
    script "$env"/bin/odd '#!/usr/bin/env -S -u X python3' "$whose"
    run -0 ptpack -q "$env" -o env.tar
    [[ $output == *"1 script will start the host's"*bin/odd ]]
    mkdir new && tar -xf env.tar -C new
    [[ $(for name in linked split short wrapper; do "new/bin/$name"; done | xargs) == 'own 0 own 1 own 0 own 0' ]]
}

@test "paths in shell scripts and .pth code follow the export however they are quoted, or are named" {
    need python3 dash
    local env=$HERE/home/env top="$HERE/a b"
    script "$env/bin/quoted" '#!/bin/sh' "# it's $env" "printf '%s\n' $env/1 'two" "$env/2' \"\$(echo $env/3)\"" \
        'cat <<END' "it's $env/4" END
    script "$env/bin/verbatim" '#!/bin/sh' "cat <<'END'" "$env" END
    script "$env/bin/sourced" '#!/bin/bash' "DATA=$env/share"
    put "$env/$SITE/code.pth" "import sys; sys.path.insert(0, '$env/share')"
    run -0 ptpack -q "$env" -o env.tar
    [[ $output == *"1 script will work only after"*bin/verbatim ]]
    mv home away
    mkdir "$top" && tar -xf env.tar -C "$top"
    [[ $("$top/bin/quoted") == "$(printf '%s\n' "$top/1" two "$top/2" "$top/3" "it's $top/4")" ]]
    for shell in dash bash; do
        [[ $($shell -euc '. "$1/bin/sourced"; echo "$DATA"' sh "$top") == "$top/share" ]]
    done
    [[ $("$SYSTEM_PYTHON" -c 'import site, sys; site.addsitedir(sys.argv[1]); print(sys.path[0])' \
        "$top/$SITE") == "$top/share" ]]
}

@test "in a zip, a program in another folder starts under its link's name" {
    need bsdtar
    mkdir home/env/libexec
    cp /bin/bash home/env/libexec/binary
    script home/env/libexec/script '#!/bin/sh' 'echo "${0##*/}"'
    ln -s ../libexec/binary home/env/bin/first
    ln -s ../libexec/script home/env/bin/second
    ptpack -q home/env -o env.zip --compress-level 0
    mkdir new && bsdtar -xf env.zip -C new
    [[ $(new/bin/first -c 'echo "${0##*/}"') == first && $(new/bin/second) == second ]]
}

@test "what follows a script's shell part is left as it is, and named if it holds a path" {
    small_env env
    # shellcheck disable=SC2016
    printf '#!/bin/sh\ntail -n +4 "$0"\nexit\npayload\n' >env/bin/extract
    # shellcheck disable=SC2016
    printf '#!/bin/sh\nexec cat "$0"\nprint "%s/lib"\n' "$PWD/env" >env/bin/mixed
    chmod +x env/bin/*
    run -0 ptpack -q env -o env.tar
    [[ $output == *"only after bin/conda-unpack"*bin/mixed* ]]
    mkdir opened
    tar -xf env.tar -C opened
    [[ $(opened/bin/extract) == payload ]]
    [[ $(opened/bin/mixed | tail -n 1) == "print \"$PWD/env/lib\"" ]]
}
