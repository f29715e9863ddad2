# Finding an env, and choosing what travels with it.
# shellcheck disable=SC2016,SC2030,SC2031 # Settings files hold variables; each test has its HOME.
load ../helpers/common
load ../helpers/envs

@test "a folder that is no env is refused, naming an env that lies in it" {
    run -4 ptpack home -o out.tar.zst
    [[ $output == *"home is not a conda env or a venv"*"Did you mean home/env?"* ]]
    [[ ! -e out.tar.zst ]]
}

@test "-n finds an env where conda and micromamba keep them, and lists the names it knows" {
    unset "${!CONDA_@}" "${!MAMBA_@}" CONDARC MAMBARC XDG_DATA_HOME
    export HOME=$HERE/home
    printf 'channels:\n  - wrong\nenvs_dirs:\r\n  - "~/my envs" # big disk\r\n' >home/.condarc
    for place in "my envs/one" .conda/envs/two .local/share/mamba/envs/three listed/four; do
        small_env "home/$place"
        CONDA_ENVS_PATH=$HOME/listed ptpack -q -n "${place##*/}"
        [[ -f ${place##*/}.tar.zst ]]
    done
    run -4 ptpack -n five
    [[ $output == *"no conda env is named five"*one* ]]
}

@test "of two active envs, the one first in PATH is meant" {
    small_env home/other
    export CONDA_PREFIX=$HERE/home/env VIRTUAL_ENV=$HERE/home/other
    PATH=$CONDA_PREFIX/bin:$VIRTUAL_ENV/bin:$PATH ptpack -q
    [[ $(echo ./*.zst) == ./env.tar.zst ]]
    PATH=$VIRTUAL_ENV/bin:$CONDA_PREFIX/bin:$PATH ptpack -q
    [[ -f other.tar.zst ]]
}

@test "odd names, empty folders and symlink loops arrive; a FIFO is left out with a note" {
    odd=home/env/odd
    for name in $'new\nline' $'caf\xe9' $'e\xcc\x81' "$(printf 'a%.0s' {1..200})/$(printf 'b%.0s' {1..200})"; do
        put "$odd/$name" text
    done
    mkdir "$odd/empty"
    ln -s loop "$odd/loop"
    ln -s . "$odd/self"
    mkfifo home/env/pipe
    run -0 pack home/env
    [[ $output == *"leaving out $HERE/home/env/pipe"* ]]
    arrive
    diff -r --no-dereference away/env/odd new/odd
    [[ ! -e new/pipe ]]
}

@test "an unreadable file or folder is named, and can be excluded" {
    need bwrap
    put home/env/closed/file
    for path in closed/file closed; do
        chmod 0 "home/env/$path"
        run -4 as_user ptpack home/env -o out.tar.zst
        [[ $output == *"$HERE/home/env/$path: Permission denied"*--exclude* ]]
        [[ ! -e out.tar.zst ]]
    done
    as_user ptpack home/env -o out.tar.zst --exclude closed
    chmod -R u+rwx home/env/closed
}

@test "filters apply in order, and a folder takes its contents along" {
    for file in a.txt a.log sub/b.txt sub/b.log sub/keep/c.txt sub/keep/c.log; do
        put "home/env/data/$file"
    done
    run -0 pack home/env --exclude ./data/sub/ --include '*/keep' --exclude '*.log' \
        --include data/a.log --exclude 'nothing*'
    [[ $output == *"--exclude 'nothing*' matches nothing"* ]]
    [[ $(grep -c 'matches nothing' <<<"$output") == 1 ]]
    arrive
    [[ $(files_in new/data) == "a.log a.txt sub/keep/c.txt" ]]
}

@test "--add brings folders and files, and what names them follows" {
    put home/models/big/weights 1
    put home/models/notes.tmp
    put home/a=b/file 2
    put home/licence 3
    put home/env/bin/weights "cat $HERE/home/models/big/weights"
    ln -s "$HERE/home/models/big" home/env/big
    pack home/env --add home/models/ --add home/a=b --add home/licence=etc/key.txt --exclude notes.tmp
    arrive
    [[ $(sh new/bin/weights) == 1 ]]
    [[ $(readlink new/big) == opt/models/big ]]
    [[ $(files_in new/opt) == "a=b/file models/big/weights" ]]
    [[ $(cat new/etc/key.txt) == 3 ]]
}

@test "--add refuses a missing path, a place outside the env, and overwriting" {
    put home/more/hello.txt
    run -4 pack home/env --add home/none
    [[ $output == *"home/none: No such file"* ]]
    for place in ../up /abs .ptpack/x ""; do
        run -2 pack home/env --add "home/more=$place"
        [[ $output == *"PLACE must be a path within the env"* ]]
    done
    run -4 pack home/env --add home/more=share
    [[ $output == *"already has share/hello.txt"* ]]
    run -4 pack home/env --add home/more=bin/hello/more
    [[ $output == *"bin/hello is not a folder"* ]]
    [[ ! -e bundle.tar.zst ]]
}

@test "links into the env become relative, and links that leave it are reported" {
    put home/data/set 1
    ln -s env home/second-name
    ln -s "$HERE/home/env/share/hello.txt" home/env/bin/absolute
    ln -s "$HERE/home/second-name/share" home/env/lib/roundabout
    ln -s ../../env/share/hello.txt home/env/lib/out-and-in
    ln -s "$HERE/home/data" home/env/data
    ln -s /no/such/file home/env/dangling
    [[ $(findings home/env outside-link | sort | xargs) == "note dangling warning data" ]]
    pack home/env
    arrive
    [[ $(cat new/bin/absolute new/lib/roundabout/hello.txt new/lib/out-and-in | xargs) == \
        "greetings greetings greetings" ]]
    [[ $(readlink new/data) == "$HERE/home/data" ]]
}

@test "a requirement that only ~/.local meets is a warning, which the bundle keeps" {
    dist "home/env/$SITE" app 'Requires-Dist: Lonely.Lib (>=1)' 'Requires-Dist: both' \
        'Requires-Dist: optional; extra == "x"' 'Requires-Dist: old; python_version < "3.8"'
    dist "home/env/$SITE" both
    for name in lonely_lib both optional old unasked; do
        dist "home/.local/$SITE" "$name"
    done
    pack home/env
    rm -r home
    [[ $(findings bundle.tar.zst user-site-package | wc -l) == 1 ]]
    run -0 ptpack check bundle.tar.zst
    [[ $output == *"app requires lonely-lib"* ]]
}

# named NAME: the path of the env that -n finds.
named() {
    ptpack --quiet --force -n "$1" -o named.tar.zst &&
        ptpack info --json named.tar.zst | jq -r '.roots[0].source'
}

@test "-n reads every settings file of conda and mamba, as YAML and in their order" {
    tiny_unpacker
    unset "${!CONDA_@}" "${!MAMBA_@}" CONDARC MAMBARC XDG_DATA_HOME
    export HOME=$HERE/home XDG_CONFIG_HOME=$HERE/xdg DISK=big
    put xdg/conda/condarc.d/10-site.yaml $'envs_dirs: [\n  "~/a, b",  # odd\n  ~/last\n]'
    put home/.config/mamba/mambarc 'envs_dirs: [${HOME}/on-${DISK}-disk]'
    put home/.conda/condarc '{"envs_path": ["$HOME/first"]}'
    put home/.condarc $'dirs: &dirs\n- ~/aliased\n"envs_dirs" : *dirs\nroot_prefix: ~/root\nother:\n  envs_dirs: [~/nested]'
    put home/root/condarc.d/more.yml $'envs_dirs:\n  -\n    ~/of-base'
    put home/.mambarc 'envs_dirs: [unclosed'
    for place in "a, b/one" on-big-disk/two first/three aliased/four of-base/five root/envs/six; do
        mkdir -p "home/$place/conda-meta" "home/last/three/conda-meta"
        [[ $(named "${place##*/}") == "$HOME/$place" ]]
    done
    mkdir -p home/{root,nested/seven}/conda-meta
    [[ $(named base) == "$HOME/root" ]]
    run -0 ptpack check -n three
    [[ $output == *"taking $HOME/first/three"*"$HOME/last/three"* ]]
    run -4 ptpack -n seven
    [[ $output == *"ignoring $HOME/.mambarc: line"*"no conda env is named seven"* ]]
}

@test "--add leaves .git and other envs at home, and warns of secrets" {
    put home/tools/run.py
    put home/tools/.env TOKEN=1
    put home/tools/.git/config
    put home/tools/.venv/pyvenv.cfg
    [[ $(findings home/env secret-file --add home/tools) == "warning opt/tools/.env" ]]
    run -0 pack home/env --add home/tools
    [[ $output == *"leaving out $HERE/home/tools/.git"*"leaving out $HERE/home/tools/.venv"* ]]
    arrive
    [[ $(files_in new/opt/tools) == ".env run.py" ]]
}

@test "an R package that only a personal library has is a warning, until it is copied" {
    unset "${!R_@}"
    export HOME=$HERE/home
    library=home/env/lib/R/library personal=home/R/x86_64-conda-linux-gnu-library/4.4
    put $library/utils/DESCRIPTION "Built: R 4.4.1; x86_64-conda-linux-gnu; 2024-06-15; unix"
    put $library/top/DESCRIPTION $'Depends: R (>= 3.5), both\nImports: utils,\n    lonely(>= 1.0)\nSuggests: optional'
    put $library/both/DESCRIPTION
    put $personal/lonely/DESCRIPTION "Imports: further"
    put $personal/both/DESCRIPTION
    put $personal/optional/DESCRIPTION
    put home/more/4.4.1/further/DESCRIPTION "Imports: last"
    put home/rl/last/DESCRIPTION
    put home/.Rprofile '.libPaths(c(.libPaths(), "~/rl"))'
    put home/.Renviron 'R_LIBS_SITE = "${HOME}/more/%V"'
    [[ $(findings home/env user-site-package | wc -l) == 3 ]]
    run -0 ptpack check home/env
    [[ $output == *"top requires lonely"* && $output == *"lonely requires further"* ]]
    R() { echo "$HERE/home/env/lib/R"; }
    eval "$(ptpack check --json home/env | jq -r '.. | strings' | grep -o 'cp -R.*')"
    [[ -z $(findings home/env user-site-package) ]]
}
