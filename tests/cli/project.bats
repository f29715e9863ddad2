# --project and --as: what travels of a project, and where it lands.
# shellcheck disable=SC2016 # the env's shell expands these
load ../helpers/common
load ../helpers/envs
stub_unpacker

setup() {
    enter_test
    need git
    HERE=$(pwd -P)
    export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 XDG_CONFIG_HOME=$HERE/config
    ENV=home/sim/.venv
    mkdir -p "$ENV/conda-meta" "$ENV/bin"
    put home/sim/main.py
}

commit() {
    git -C "$1" add --all 2>/dev/null
    git -C "$1" -c user.name=nobody -c user.email=nobody commit --quiet --message=work
}

# travelling [OPTION]...: packs, and lists the project's files and links on one line.
travelling() {
    ptpack -q -f --format tar -o out.tar --project "${PROJECT-home/sim}" "$@" || return
    tar -tf out.tar | sed -n '\,/$,d; s,^project/,,p' | LC_ALL=C sort | paste -sd ' '
}

@test "bare ptpack packs the project, which follows unpacking, relocation and packing again" {
    git init -q home/sim
    put home/sim/.gitignore $'data/\n*.log\n.venv'
    put home/sim/src/pkg.py
    put home/sim/paths.txt "$HERE/home/sim/src $HERE/$ENV/bin"
    put home/sim/data/big "$(printf %090000d 0)"
    put home/sim/run.log text
    put "$ENV/$SITE/pkg.pth" ../../../../src
    run -0 env -C home/sim ptpack
    [[ $output == *"Packed sim:"*" project "*"Left out"*$'kB  data/\n'*" .git/"*" run.log"* ]]
    [[ $output != *hidden* ]]
    mv home away
    run -0 ptunpack away/sim/sim.tar.zst
    [[ $output == *"The project:     $HERE/sim/project"$'\n'* ]]
    [[ $(files_in sim/project) == ".gitignore main.py paths.txt src/pkg.py" ]]
    mv sim moved
    ptunpack -q relocate moved
    [[ $(<moved/project/paths.txt) == "$HERE/moved/project/src $HERE/moved/bin" ]]
    [[ $(importing_from moved pkg) == "$HERE/moved/project/src/pkg.py" ]]
    ptpack -q moved --as again
    ptunpack -q again.tar.zst
    [[ $(ptunpack run again -- printenv PTPACK_PROJECT) == "$HERE/again/project" ]]
    [[ $(<"again/$SITE/pkg.pth") == "$HERE/again/project/src" ]]
    run -4 ptpack again --project away/sim -o twice.tar.zst
    [[ $output == *"where the project would go"* ]]
}

importing_from() {
    "$SYSTEM_PYTHON" -I -B -c "import site; site.addsitedir('$1/$SITE'); import $2; print($2.__file__)"
}

@test "every shell and the module set PTPACK_PROJECT" {
    need dash zsh fish tcsh
    ptpack -q --project home/sim
    ptunpack -q sim.tar.zst 'the env'
    for shell in dash bash zsh; do
        run -0 "$shell" -c '. "./the env/bin/activate"; printenv PTPACK_PROJECT; deactivate
            echo "${PTPACK_PROJECT-gone}"'
        [[ $output == "$HERE/the env/project"$'\ngone' ]]
    done
    run -0 fish --no-config -c 'source "the env/bin/activate.fish"; printenv PTPACK_PROJECT'
    [[ $output == "$HERE/the env/project" ]]
    run -0 tcsh -f <<<$'source "the env/bin/activate.csh"\nprintenv PTPACK_PROJECT'
    [[ $output == "$HERE/the env/project" ]]
    run -0 sh 'the env/.ptpack/shell/module.sh' "$HERE/the env"
    [[ $output == *$'set\036PTPACK_PROJECT\036'"$HERE/the env/project"$'\036'* ]]
}

@test "the env is found or named, and so is the bundle" {
    run -0 ptpack "$ENV"
    [[ $output == *".venv.tar.zst is a hidden file"* && -f .venv.tar.zst ]]
    run -0 env -C home/sim CONDA_PREFIX="$HERE/$ENV" ptpack -o ../../active.tar.zst
    [[ $output == *"Packed .venv:"* && $output != *project* ]]
    run -2 ptpack --project home/sim --as a/b
    [[ $output == *"--as takes a folder's name"* ]]
    run -2 ptpack check .venv.tar.zst --project home/sim
    [[ $output == *"are for an env"* ]]
    run -2 env HOME="$HERE/home/sim" ptpack --project home/sim
    [[ $output == *"holds too much else"* ]]
    run -2 ptpack --project home
    [[ $output == *"has no .venv and no .pixi/envs/default"* ]]
    mkdir -p home/sim/.pixi/envs/default/conda-meta
    run -2 ptpack --project home/sim
    [[ $output == *"has both"* ]]
    ptpack -q "$ENV" --project home/sim --as weekly
    put home/sim/new.py
    run -0 ptpack diff --files weekly.tar.zst "$ENV" --project home/sim
    [[ $output == *project/new.py* && $output != *main.py* ]]
}

@test "git is asked in a subfolder, a submodule, a nested repository and a worktree" {
    git init -q lib
    put lib/.gitignore '*.o'
    put lib/kept.log
    commit lib
    git init -q home
    put home/sim/tracked.log
    git -C home add sim/tracked.log
    put home/.gitignore $'*.log\n.venv'
    put home/.git/info/exclude mine
    git -C home -c protocol.file.allow=always submodule --quiet add "$HERE/lib" sim/lib
    commit home
    git init -q home/sim/nested
    put home/sim/nested/.gitignore x
    touch home/sim/{lib/a.o,new.py,new.log,mine,nested/x,nested/y} home/sim/$'odd\n*.log'
    wanted="lib/.gitignore lib/kept.log main.py nested/.gitignore nested/y new.py tracked.log"
    [[ $(GIT_DIR=$HERE/lib/.git travelling) == "$wanted" ]]
    git -C lib worktree add -q ../tree
    touch tree/b.o
    [[ $(PROJECT=tree travelling "$ENV") == ".gitignore kept.log" ]]
}

@test "a .gitignore counts without a repository, and under one that ignores the whole project" {
    put home/sim/.gitignore $'.env\ndata'
    mkdir home/sim/data
    touch home/sim/{.env,data/a,data/b}
    [[ $(travelling) == ".gitignore main.py" ]]
    git init -q home
    put home/.gitignore '*'
    [[ $(travelling --include data/a) == ".gitignore data/a main.py" ]]
    [[ $(travelling --include project --include data --exclude '*/b') == ".gitignore data/a main.py" ]]
}

@test "nothing is packed if git cannot answer" {
    without_git=(env PATH=/nonexistent "$(type -P ptpack)" -q --project home/sim)
    "${without_git[@]}" -o plain.tar.zst
    put home/sim/.gitignore .env
    run -4 "${without_git[@]}"
    [[ $output == *"cannot tell what git ignores in $HERE/home/sim: git is not on PATH"* ]]
    git init -q home/sim
    echo junk >home/sim/.git/index
    run -4 ptpack --project home/sim
    [[ $output == *"git failed: "*index* ]]
    rm home/sim/.git/index
    mv home/sim/.gitignore patterns
    ln -s .gitignore home/sim/.gitignore
    run -4 ptpack --project home/sim
    [[ $output == *"unable to access"* && ! -e sim.tar.zst ]]
}

@test "what the env needs travels though git ignores it, and other modules are named" {
    need cc
    cd home/sim
    git init -q
    put .gitignore $'*.so\nbuild/\nvendor/\n_version.py\nlocal.py\n*.egg-info\ndata\n.venv'
    mkdir -p build data src/pkg/build vendor/dep
    touch src/pkg/{__init__,_version,local}.py build/junk.so vendor/{dep/dep.py,junk} data/x
    put src/pkg.egg-info/PKG-INFO $'Name: pkg\nVersion: 1'
    ln -s data/x input
    shared=(cc -shared -nostdlib -x c /dev/null -x none)
    "${shared[@]}" -o build/libcore.so.1.0 -Wl,-soname,libcore.so.1
    ln -s libcore.so.1.0 build/libcore.so.1
    "${shared[@]}" -o src/pkg/build/fast.so -Wl,--no-as-needed build/libcore.so.1 \
        -Wl,-rpath,'$ORIGIN/../../../build'
    put ".venv/$SITE/pkg.egg-link" "$PWD/src"$'\n../'
    put ".venv/$SITE/dep.pth" "$PWD/vendor/dep"
    cd "$HERE"
    [[ $(travelling) == ".gitignore build/libcore.so.1 build/libcore.so.1.0 input main.py \
src/pkg.egg-info/PKG-INFO src/pkg/__init__.py src/pkg/_version.py src/pkg/build/fast.so vendor/dep/dep.py" ]]
    [[ $(findings "$ENV" ignored-file --project home/sim | sort) == "warning project/data/x
warning project/src/pkg/local.py" ]]
    put "$ENV/$SITE/__editable__.gone.pth" "$HERE/home/sim/gone"
    run -4 ptpack --project home/sim
    [[ $output == *"is gone: $HERE/home/sim/gone"* ]]
}

@test "an ignored library travels if the env's own build, an inherited RPATH or the caller leads to it" {
    need cc
    cd home/sim
    put .gitignore $'build\nown'
    mkdir build own .venv/lib
    shared=(cc -shared -nostdlib -x c /dev/null -x none -Xlinker --no-as-needed -Lbuild -Lown)
    "${shared[@]}" -o build/libdeep.so
    "${shared[@]}" -o own/libown.so
    "${shared[@]}" -o build/libcore.so -ldeep -lown
    "${shared[@]}" -o .venv/lib/fast.so -lcore -Wl,--disable-new-dtags,-rpath,"$PWD/build"
    cd "$HERE"
    [[ $(LD_LIBRARY_PATH=$HERE/home/sim/own travelling) == \
        ".gitignore build/libcore.so build/libdeep.so main.py own/libown.so" ]]
}

@test "an ignored library is sought as the loader would: by \$LIB, glibc-hwcaps and a path" {
    need cc
    cd home/sim
    put .gitignore build
    mkdir -p build/{lib64/glibc-hwcaps/x86-64-v3,own,named} .venv/lib
    shared=(cc -shared -nostdlib -x c /dev/null -x none -Xlinker --no-as-needed -Lbuild/lib64 -Lbuild/own)
    "${shared[@]}" -o build/lib64/libcore.so
    cp build/lib64/libcore.so build/lib64/glibc-hwcaps/x86-64-v3/
    cp build/lib64/libcore.so build/lib64/libunused.so
    cp build/lib64/libcore.so build/own/libown.so
    "${shared[@]}" -o build/named/libnamed.so -Wl,-soname,'$ORIGIN/build/named/libnamed.so'
    "${shared[@]}" -o fast.so -lcore -lown build/named/libnamed.so -Wl,-rpath,'$ORIGIN/build/$LIB'
    cd "$HERE"
    expected=(.gitignore build/lib64/{glibc-hwcaps/x86-64-v3/,}libcore.so build/named/libnamed.so
        build/own/libown.so fast.so main.py)
    [[ $(LD_LIBRARY_PATH="/none;$HERE/home/sim/build/own" travelling) == "${expected[*]}" ]]
}

@test "an ignored library travels by an RPATH that is met late, and by a path from the project" {
    need cc
    cd home/sim
    put .gitignore build
    mkdir build a z
    shared=(cc -shared -nostdlib -x c /dev/null -x none -Xlinker --no-as-needed -Lbuild -La)
    "${shared[@]}" -o build/libdeep.so
    "${shared[@]}" -o build/libplain.so
    "${shared[@]}" -o a/libcore.so -ldeep build/libplain.so
    "${shared[@]}" -o z/ext.so -lcore -Wl,--disable-new-dtags,-rpath,'$ORIGIN/../a:$ORIGIN/../build'
    cd "$HERE"
    [[ $(travelling --allow '*') == ".gitignore a/libcore.so build/libdeep.so build/libplain.so main.py z/ext.so" ]]
}

@test "an ignored symlink to a folder of the search path travels with the library" {
    need cc
    cd home/sim
    put .gitignore build
    mkdir -p build/2.1/lib
    ln -s 2.1/ build/2
    ln -s 2 build/current
    ln -s 2.1 build/unused
    shared=(cc -shared -nostdlib -x c /dev/null -x none -Xlinker --no-as-needed -Lbuild/2.1/lib -L.)
    "${shared[@]}" -o build/2.1/lib/libcore.so
    "${shared[@]}" -o libmid.so -lcore
    "${shared[@]}" -o fast.so -lmid -Wl,--disable-new-dtags,-rpath,'$ORIGIN:$ORIGIN/build/current/lib'
    cd "$HERE"
    [[ $(travelling --strict) == ".gitignore build/2 build/2.1/lib/libcore.so build/current fast.so libmid.so main.py" ]]

    cd home/sim
    rm libmid.so
    "${shared[@]}" -o fast.so -lcore -Wl,--enable-new-dtags,-rpath,'$ORIGIN/build/current/lib'
    cd "$HERE"
    [[ $(travelling --strict) == ".gitignore build/2 build/2.1/lib/libcore.so build/current fast.so main.py" ]]
}

@test "paths that will lead nowhere are named: to what is ignored, to the env, and out of the project" {
    put home/sim/.gitignore $'data\nruns\ntool'
    put home/sim/tool
    ln -s ../../tool "$ENV/bin/tool"
    put home/sim/data/x
    put home/sim/runs/x
    put home/common/x
    put home/sim/settings.yaml "input: '$HERE/home/sim/data/{name}.csv'
others: $HERE/home/sim/main.py $HERE/home/sim/runs $HERE/home/sim/new $HERE/home/sim2/data"
    put home/sim/job.sbatch '. ./.venv/bin/activate'
    put home/sim/launch.sh '${PYTHON:-.venv/bin/python} main.py'
    put home/sim/whole.sh ". $HERE/$ENV/bin/activate; . other.venv/bin/activate; . my_.venv/bin/activate"
    put home/sim/README.md '. .venv/bin/activate'
    put "$ENV/etc/conda/activate.d/a.sh" 'export COMMON=$PTPACK_PROJECT/../common'
    run -0 ptpack check --json --project home/sim --exclude runs
    [[ $(jq -r '.findings[] | .rule + " " + .file' <<<"$output" | sort) == \
        "activation-outside-path etc/conda/activate.d/a.sh
ignored-file project/data
ignored-file project/tool
project-env-path project/job.sbatch
project-env-path project/launch.sh" ]]
}

@test "secrets that git does not ignore get a warning, and earlier bundles stay at home" {
    put home/sim/.env TOKEN=1
    ptpack -q "$ENV" -o home/sim/old.tar.zst
    run -0 ptpack --project home/sim -o home/sim/new.tar.zst
    [[ $output == *project/.env*"may hold passwords"* && $output != *"B  old.tar.zst"* ]]
    rm home/sim/ptunpack # the stub is not known as ours
    [[ $(travelling --exclude .env) == main.py ]]
}

@test "a traced run has PTPACK_PROJECT, and code that it used may not stay behind" {
    put home/sim/.gitignore step.py
    put home/sim/step.py
    env -C home/sim ASAN_OPTIONS=detect_leaks=0 ptpack trace -- sh -c 'cat "$PTPACK_PROJECT/step.py"'
    run -1 ptpack check --project home/sim --trace home/sim/sim.trace.json
    [[ $output == *"pack with --include project/step.py"* ]]
}

@test "the verdict follows activation into the project, and names what it would miss there" {
    need cc
    put home/sim/.gitignore data
    put home/sim/data/x
    put home/sim/setup.sh 'export LD_LIBRARY_PATH=$PTPACK_PROJECT/lib DATA=$PTPACK_PROJECT/data'
    put "$ENV/etc/conda/activate.d/a.sh" '. "$PTPACK_PROJECT/setup.sh"'
    mkdir home/sim/lib
    cc -shared -nostdlib -x c /dev/null -o home/sim/lib/libcore.so -Wl,-soname,libcore.so
    cc -shared -nostdlib -x c /dev/null -x none -Wl,--no-as-needed home/sim/lib/libcore.so -o home/sim/fast.so
    run -0 ptpack check --json --project home/sim --target centos7
    [[ $(jq -r '.findings[] | .rule + " " + .message' <<<"$output") == \
        "ignored-file uses $HERE/home/sim/data, which is left out" ]]
}

@test "pip's editable installs point into the project, also through an ignored build folder" {
    need micromamba
    put home/sim/.gitignore $'build\n*.egg-info'
    for name in flat strict; do
        put "home/sim/$name/$name/__init__.py"
        put "home/sim/$name/setup.py" "from setuptools import setup; setup(name='$name', packages=['$name'])"
    done
    pip=("$(python_env)/bin/python" -m pip install --quiet --no-build-isolation --prefix "$ENV")
    "${pip[@]}" -e home/sim/flat
    "${pip[@]}" -e home/sim/strict --config-settings editable_mode=strict
    ptpack -q --project home/sim
    mv home away
    ptunpack -q sim.tar.zst
    [[ $(importing_from sim flat) == "$HERE/sim/project/flat/flat/__init__.py" ]]
    [[ $(realpath "$(importing_from sim strict)") == "$HERE/sim/project/strict/strict/__init__.py" ]]
    [[ ! -e sim/.ptpack/roots ]]
}
