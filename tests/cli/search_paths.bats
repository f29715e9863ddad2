#!/usr/bin/env bats
# RPATH, RUNPATH and DT_NEEDED entries that name places on the laptop.
# shellcheck disable=SC2016 # $ORIGIN is the loader's

load ../helpers/common
load ../helpers/relink
stub_unpacker

setup() {
    enter_with_tools "$BATS_TEST_TMPDIR"
    small_env env
    ENV=$(realpath env)
}

unpack() {
    on_node 2.34 -- ptunpack -q env.tar.zst there
}

# An env whose one program can only be shipped with a longer search path than it has.
outgrow_the_runpath() {
    make_mpi "$PWD/mpi/lib" laptop "$(runpath '$ORIGIN')"
    program env/bin/solve program.c mpi/lib/libmpi.so.12 "$(runpath "$PWD/mpi/lib")" "$@"
}

# fake_patchelf COMMANDS: tools/patchelf runs the real one, then COMMANDS on the $file.
fake_patchelf() {
    mkdir -p tools
    printf '#!/bin/bash\n%q "$@" || exit\nfile=${*: -1}\n%s\n' "$(command -v patchelf)" "$1" \
        >tools/patchelf
    chmod +x tools/patchelf
}

@test "an absolute RPATH or RUNPATH into the env becomes relative, keeps its kind, and needs no patchelf" {
    make_mpi env/lib ours "$(runpath "$ENV/lib")"
    program env/bin/old program.c env/lib/libmpi.so.12 "$(rpath "$ENV/lib:/nowhere")"
    program env/bin/new program.c env/lib/libmpi.so.12 "$(runpath "$ENV/lib/")"
    mkdir node
    without_patchelf ptpack pack env -o node/env.tar.zst
    unpack
    [[ $(search_path node/there/bin/old) == 'RPATH=$ORIGIN/../lib:/nowhere' ]]
    [[ $(search_path node/there/bin/new) == 'RUNPATH=$ORIGIN/../lib' ]]
    [[ $(search_path node/there/lib/libmpi.so.12) == 'RUNPATH=$ORIGIN' ]]
    run -1 grep -rF "$ENV" node/there/bin/{old,new} node/there/lib
    move_on_node 2.34 there elsewhere
    [[ $(on_node 2.34 -- elsewhere/bin/old) == ours ]]
    [[ $(on_node 2.34 -- elsewhere/bin/new) == ours ]]
}

@test "search paths lead into an editable tree, and out of it by way of ORIGIN" {
    "$(python_env)/bin/python" -m venv --without-pip venv
    realpath -m project >"$(echo venv/lib/python3*/site-packages)/__editable__.project.pth"
    library venv/lib/libpal.so.4 transport.c -DMAKER='"editable"'
    library project/build/libmpi.so.12 mpi.c venv/lib/libpal.so.4 "$(runpath '$ORIGIN/../../venv/lib')"
    extension venv solver project/build/libmpi.so.12 "$(rpath "$PWD/project/build")"
    pack_to_node venv "${WITHOUT_BULK[@]}" --target-glibc 2.17
    on_node 2.17 -- ptunpack -q env.tar.zst there
    [[ $(on_node 2.17 -- there/bin/python -c 'import solver; print(solver.maker())') == editable ]]
}

@test "a library named by its absolute path is found, with or without symbol versions" {
    echo 'MPI_1 { global: *; };' >versions
    library env/lib/libpal.so.4 transport.c -DMAKER='"by path"'
    library env/lib/plain/libmpi.so mpi.c env/lib/libpal.so.4 "$(runpath '$ORIGIN/..')" \
        -Wl,-soname,"$ENV/lib/plain/libmpi.so"
    library env/lib/versioned/libmpi.so mpi.c env/lib/libpal.so.4 "$(runpath '$ORIGIN/..')" \
        -Wl,-soname,"$ENV/lib/versioned/libmpi.so",--version-script,versions
    program env/bin/plain program.c env/lib/plain/libmpi.so
    program env/bin/versioned program.c env/lib/versioned/libmpi.so
    pack_to_node env
    unpack
    [[ $(on_node 2.34 -- there/bin/plain) == "by path" ]]
    [[ $(on_node 2.34 -- there/bin/versioned) == "by path" ]]
    run -1 grep -F "$ENV" node/there/bin/{plain,versioned}
}

@test "a library that is linked from two folders finds what it needs from both" {
    library env/lib/pal/libpal.so.4 transport.c -DMAKER='"twice"'
    library env/lib/libmpi.so.12 mpi.c env/lib/pal/libpal.so.4 "$(runpath "$ENV/lib/pal")"
    mkdir -p env/share/deep/down
    ln -s ../../../lib/libmpi.so.12 env/share/deep/down/soft.so
    ln env/lib/libmpi.so.12 env/share/deep/hard.so
    program env/bin/open open.c
    pack_to_node env
    unpack
    for name in lib/libmpi.so.12 share/deep/down/soft.so share/deep/hard.so; do
        [[ $(on_node 2.34 -- there/bin/open "/work/there/$name" mpi_maker) == twice ]]
    done
}

@test "a symbol that is stored as the tail of a search path survives, in place and through patchelf" {
    make_mpi env/lib inside "$(runpath '$ORIGIN')"
    make_mpi mpi/lib outside "$(runpath '$ORIGIN')"
    library env/lib/a/short.so tail.c env/lib/libmpi.so.12 "$(runpath "$ENV/lib")"
    library env/lib/a/long.so tail.c mpi/lib/libmpi.so.12 "$(runpath "$PWD/mpi/lib")"
    readelf --string-dump=.dynstr env/lib/a/long.so >dynstr.txt
    run -1 grep -x lib < <(awk '{print $NF}' dynstr.txt)
    program env/bin/open open.c
    pack_to_node env --provided libmpi.so.12 --exclude 'lib/a/short.so'
    make_mpi node/module mapped "$(runpath '$ORIGIN')"
    on_node 2.34 -- ptunpack -q env.tar.zst mapped --map "$PWD/mpi/lib=/work/module"
    [[ $(on_node 2.34 -- mapped/bin/open mapped/lib/a/long.so lib) == mapped ]]

    without_patchelf ptpack pack env -f -o node/env.tar.zst --exclude 'lib/a/long.so'
    unpack
    [[ $(on_node 2.34 -- there/bin/open there/lib/a/short.so lib) == inside ]]
}

@test "a conda package's own file keeps its search path, and its padded prefix when it must change" {
    make_mpi env/lib ours "$(runpath '$ORIGIN')"
    make_mpi mpi/lib vendored "$(runpath '$ORIGIN')"
    program env/bin/kept program.c env/lib/libmpi.so.12 "$(rpath "\$ORIGIN/../lib:$PWD")"
    program env/bin/padded padded.c -DPREFIX="\"$ENV\"" mpi/lib/libmpi.so.12 "$(rpath "$PWD/mpi/lib")"
    conda_record env tools 1.0 bin/kept bin/padded:placeholder
    pack_to_node env --vendor
    unpack
    cmp env/bin/kept node/there/bin/kept
    move_on_node 2.34 there a-longer-name
    [[ $(on_node 2.34 -- a-longer-name/bin/padded) == "vendored /work/a-longer-name/share" ]]
}

@test "when patchelf is needed and absent, pack names it and check does without" {
    outgrow_the_runpath
    run -4 without_patchelf ptpack pack env -o env.tar.zst --provided 'libmpi*'
    [[ $output == *"bin/solve"*"patchelf, which is not in PATH"*"install patchelf"* ]]
    [[ ! -e env.tar.zst ]]
    without_patchelf ptpack check env --provided 'libmpi*'
}

@test "the line that installs a missing tool is for the managers that the user has" {
    outgrow_the_runpath
    local managers line manager
    while IFS='|' read -r managers line; do
        rm -rf tools
        mkdir tools
        for manager in $managers; do
            ln -s /bin/false "tools/$manager"
        done
        run -4 as_user env -u CONDA_EXE -u MAMBA_EXE HOME=/me PATH="$PWD/tools" \
            "$PTPACK_BUILD/ptpack" pack env -o env.tar.zst --provided 'libmpi*' </dev/null
        [[ ${lines[-1]} == *"Install it here: $line" ]]
    done <<'END'
pacman|sudo pacman -S patchelf
dnf yum micromamba|sudo dnf install patchelf   # or: micromamba create -p /me/.local/share/ptpack/patchelf --override-channels -c conda-forge patchelf
pixi|pixi global install patchelf
uv|uv tool install patchelf
END
}

@test "a tool is found in the env that the conda line makes, with nothing activated" {
    outgrow_the_runpath
    mkdir -p user/.local/share/ptpack/patchelf/bin
    ln -s "$(type -P patchelf)" user/.local/share/ptpack/patchelf/bin/
    without_patchelf ptpack pack env -o env.tar.zst --provided 'libmpi*'
}

@test "a folder that supplies nothing does not call for patchelf" {
    mkdir empty
    program env/bin/open open.c "$(runpath "$PWD/empty")"
    without_patchelf ptpack pack env -o env.tar.zst
}

@test "a copy that patchelf has damaged is refused" {
    outgrow_the_runpath
    local damage complaint
    while IFS='|' read -r damage complaint; do
        fake_patchelf "$damage"
        run -4 env PATH="$PWD/tools:$PATH" ptpack pack env -o env.tar.zst --provided 'libmpi*'
        [[ $output == *"bin/solve"*"patchelf made a broken copy: "*"$complaint"* ]]
        [[ ! -e env.tar.zst ]]
    done <<'END'
truncate --size=9000 "$file"|truncated
sed -i s/mpi_maker/mpi_faker/g "$file"|symbol mpi_maker is lost
sed -i s/libmpi.so.12/libmpi.so.13/g "$file"|other libraries
cp env/bin/solve "$file"|no room
END
}

@test "a segment that patchelf misaligns, as 0.18.0 does, is mended" {
    need python3
    local large_pages=-Wl,-z,max-page-size=0x200000,-z,noseparate-code,-z,norelro
    outgrow_the_runpath "$large_pages"
    fake_patchelf 'python3 -IS "$FIXTURES/relink/misalign.py" "$file"'
    library env/lib/tail.so tail.c mpi/lib/libmpi.so.12 "$(runpath "$PWD/mpi/lib")" "$large_pages"
    program env/bin/open open.c
    mkdir -p node
    cp env/lib/tail.so env/bin/open node/
    tools/patchelf --set-rpath "$PWD/mpi/lib:/a/longer/path" node/tail.so
    run ! on_node 2.34 -- ./open ./tail.so lib
    [[ $output == *"not properly aligned"* ]]

    PATH=$PWD/tools:$PATH pack_to_node env --vendor
    unpack
    [[ $(on_node 2.34 -- there/bin/solve) == laptop ]]
    [[ $(on_node 2.34 -- there/bin/open there/lib/tail.so lib) == laptop ]]
}

@test "each release of patchelf gives a program that runs on an old loader" {
    outgrow_the_runpath -no-pie
    library env/lib/tail.so tail.c mpi/lib/libmpi.so.12 "$(runpath "$PWD/mpi/lib")"
    program env/bin/open open.c
    for release in 0.17.2 0.19.2; do
        PATH=$(real_env "patchelf-$release" "patchelf=$release")/bin:$PATH \
            pack_to_node env --vendor --carry-glibc
        on_node 2.12 -- ptunpack -q env.tar.zst "$release"
        [[ $(on_node 2.12 -- "$release/bin/solve") == laptop ]]
        [[ $(on_node 2.12 -- "$release/bin/open" "$release/lib/tail.so" lib) == laptop ]]
    done
}

@test "a program with a payload at its end is reported, not broken" {
    outgrow_the_runpath
    seq 5000 >>env/bin/solve
    run -4 ptpack pack env -o env.tar.zst --provided 'libmpi*'
    [[ $output == *bin/solve*"no longer at its end"*--exclude* ]]
}

@test "a file that takes the system's libpython gets the one that travels with the base Python" {
    need /usr/bin/python3
    /usr/bin/python3 -m venv --without-pip venv
    local name
    name=$(venv/bin/python -c 'import sysconfig; print(sysconfig.get_config_var("INSTSONAME"))')
    program venv/bin/open open.c -Wl,--no-as-needed -l:"$name"
    pack_to_node venv --carry-glibc --compress-level 1
    unpack
    run -0 on_node 2.34 -- there/bin/open "$name" Py_GetVersion
    [[ $output == 3.* ]]
}
