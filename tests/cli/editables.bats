# Editable installs, whose source trees travel as roots.
load ../helpers/common
load ../helpers/envs

ROOTS=new/.ptpack/roots

# project FOLDER PACKAGE: a project with one package, at PACKAGE within it.
project() {
    put "$1/$2/__init__.py" "def main(): print(__file__)"
    put "$1/.git/config" "url = secret"
    put "$1/setup.py" "from setuptools import setup
setup(name='${2##*/}', version='1.0', packages=['${2##*/}'], package_dir={'${2##*/}': '$2'},
      entry_points={'console_scripts': ['${2##*/} = ${2##*/}:main']})"
}

@test "pip's editable installs run on glibc 2.17, from a venv that lies in one of them" {
    need_node
    project home/flat flat
    project "home/项 目" src/nested
    project home/strict strict
    "$(python_env)/bin/python" -m venv --without-pip --system-site-packages home/flat/.venv
    pip=(home/flat/.venv/bin/python -m pip install --quiet --no-build-isolation)
    "${pip[@]}" -e home/flat -e "home/项 目"
    "${pip[@]}" -e home/strict --config-settings editable_mode=strict
    pack home/flat/.venv "${WITHOUT_BULK[@]}"
    [[ $(whole_on_node) == whole ]]
    for name in flat nested strict; do
        run -0 on_node 2.17 -- "env/bin/$name"
        [[ $output == /work/env/.ptpack/roots/*/$name/__init__.py ]]
    done
    [[ -z $(find node/env -name .git -o -name .venv) ]]
    run -0 on_node 2.17 -- sh -c 'ptunpack verify env && env/bin/python -m pip uninstall -qy flat'
    [[ ! -e node/env/bin/flat ]]
}

@test "an egg-link brings the whole project, and its package owns the files" {
    project home/proj src/pkg
    put home/proj/src/my_pkg.egg-info/PKG-INFO $'Name: my-pkg\nVersion: 2'
    put home/proj/build/note
    put "home/env/$SITE/my-pkg.egg-link" "$HERE/home/proj/src"$'\n../'
    put "home/env/$SITE/easy-install.pth" "$HERE/home/proj/src"
    pack home/env
    arrive
    [[ $(importing pkg) == "$HERE/$ROOTS/proj/src/pkg/__init__.py" ]]
    [[ $(owner_of .ptpack/roots/proj/build/note) == my-pkg ]]
}

@test "a .pth may name its folders relatively, through links, or in code, and with CRLF" {
    for name in relative linked coded; do
        put "home/$name/$name.py"
    done
    ln -s linked home/link
    mkdir -p "home/env/$SITE"
    printf '%s\r\n' "# paths" ../../../../relative "$HERE/home/link/" \
        "import site; site.addsitedir('$HERE/home/coded')" >"home/env/$SITE/mine.pth"
    pack home/env
    arrive
    for name in relative linked coded; do
        [[ $(importing "$name") == "$HERE/$ROOTS/$name/$name.py" ]]
    done
}

@test "a tree within another travels once, and trees of one name are kept apart" {
    project home/a/proj outer
    project home/a/proj/plugins/sub inner
    project home/b/proj other
    put "home/env/$SITE/all.pth" "$(printf '%s\n' "$HERE"/home/{a/proj/plugins/sub,a/proj,b/proj})"
    pack home/env
    arrive
    [[ $(echo $ROOTS/*) == "$ROOTS/proj $ROOTS/proj-2" ]]
    [[ $(importing inner) == "$HERE/$ROOTS/proj/plugins/sub/inner/__init__.py" ]]
    [[ $(importing other) == "$HERE/$ROOTS/proj-2/other/__init__.py" ]]
}

@test "filters reach into a tree, whose .git and other envs stay at home" {
    project home/proj pkg
    for file in data/set pkg/cache/x runs/last.ckpt runs/best.ckpt old/pyvenv.cfg .hidden; do
        put "home/proj/$file"
    done
    put "home/env/$SITE/proj.pth" "$HERE/home/proj"
    pack home/env --exclude 'data/*' --exclude '*/cache' --exclude '*.ckpt' --exclude '.*' \
        --include runs/best.ckpt
    arrive
    [[ $(files_in $ROOTS/proj) == "pkg/__init__.py runs/best.ckpt setup.py" ]]
}

@test "a bundle written into the project does not travel in the next" {
    project home/proj pkg
    put "home/env/$SITE/proj.pth" "$HERE/home/proj"
    env -C home/proj ptpack --quiet ../env
    cp home/proj/env.tar.zst bundle.tar.zst
    env -C home/proj ptpack --quiet --force ../env
    cmp home/proj/env.tar.zst bundle.tar.zst
    arrive
    [[ $(files_in $ROOTS/proj) == "pkg/__init__.py setup.py" ]]
}

@test "--include .git brings a tree's history after all" {
    project home/proj pkg
    put "home/env/$SITE/proj.pth" "$HERE/home/proj"
    pack home/env --include .git
    arrive
    [[ -f $ROOTS/proj/.git/config ]]
}

@test "a tree's .env and private keys get a warning" {
    project home/proj pkg
    put home/proj/.env TOKEN=1
    put home/proj/.env.example TOKEN=
    put home/proj/deploy.pem "-----BEGIN PRIVATE KEY-----"
    put home/proj/public.pem "-----BEGIN CERTIFICATE-----"
    put "home/env/$SITE/proj.pth" "$HERE/home/proj"
    [[ $(findings home/env secret-file | sort | xargs) == \
        "warning .ptpack/roots/proj/.env warning .ptpack/roots/proj/deploy.pem" ]]
    left=$(findings home/env secret-file --exclude .env --exclude '*.pem')
    [[ -z $left ]]
}

@test "an editable that builds on import gets a warning" {
    packages=home/env/$SITE
    put "$packages/_meson_editable_loader.py" "class MesonpyMetaFinder: pass"
    for rebuild in True False; do
        put "$packages/_${rebuild}_editable.py" "class ScikitBuildRedirectingFinder: pass
install({}, {}, None, $rebuild, True, [], [])"
    done
    [[ $(findings home/env editable-builds-on-import | LC_ALL=C sort | xargs) == \
        "warning $SITE/_True_editable.py warning $SITE/_meson_editable_loader.py" ]]
}

@test "a tree that is gone is named, and the way out that is offered works" {
    put "home/env/$SITE/__editable__.lost-1.0.pth" "$HERE/home/lost"
    run -4 pack home/env
    [[ $output == *"is gone: $HERE/home/lost"*"--exclude $SITE/__editable__.lost-1.0.pth"* ]]
    [[ ! -e bundle.tar.zst ]]
    pack home/env --exclude "$SITE/__editable__.lost-1.0.pth"
}

@test "a .pth that names the home folder or /usr/lib brings neither" {
    put "home/env/$SITE/wide.pth" "$HERE/home"$'\n/usr/lib'
    export HOME=$HERE/home
    [[ $(findings home/env path-left-behind | xargs) == \
        "warning $SITE/wide.pth warning $SITE/wide.pth" ]]
    pack home/env
    arrive
    [[ ! -e $ROOTS ]]
}

@test "an unpacked env can be packed again and again, and keeps its roots" {
    project home/proj pkg
    put home/models/weights
    put "home/env/$SITE/__editable__.pkg-1.0.pth" "$HERE/home/proj"
    pack home/env --add home/models
    for round in 1 2; do
        rm -r home
        mkdir home
        ptunpack --quiet bundle.tar.zst "home/round$round"
        pack "home/round$round"
    done
    arrive
    [[ $(importing pkg) == "$HERE/$ROOTS/proj/pkg/__init__.py" ]]
    [[ $(new/bin/hello) == "$HERE/new" ]]
    [[ $(jq -r '.roots[].kind' new/.ptpack/manifest.json | sort | xargs) == "added editable env" ]]
}

@test "scikit-build-core's hooks for in-place builds and .start files are understood" {
    for rebuild in True False; do
        put "home/env/$SITE/_editable_skbc_start$rebuild.py" "class ScikitBuildRedirectingFinder: pass
def install(rebuild=True): pass
def entrypoint() -> None:
    install({}, {}, {}, ['a, True', 'b, False'], None, $rebuild, True, [], [], None)"
        put "home/env/$SITE/_editable_skbc_inplace$rebuild.py" "class ScikitBuildInplaceFinder: pass
install_inplace(['pkg'], [], None, $rebuild, True, [])"
    done
    [[ $(findings home/env editable-builds-on-import | sort | xargs) == \
        "warning $SITE/_editable_skbc_inplaceTrue.py warning $SITE/_editable_skbc_startTrue.py" ]]
}

@test "the signing key stays at home under any name, in any root" {
    need openssl
    project home/proj pkg
    put "home/env/$SITE/proj.pth" "$HERE/home/proj"
    openssl genpkey -algorithm ed25519 -out key.pem
    openssl genpkey -algorithm ed25519 -out home/proj/other.pem
    openssl pkey -in key.pem -outform DER -out home/proj/key.der
    ln key.pem home/proj/linked
    ln -s "$HERE/key.pem" "home/env/$SITE/followed"
    sed 's/$/\r/' key.pem >home/env/share/crlf.txt
    cp key.pem home/env/share/installed
    conda_record home/env packaged 1 share/installed
    mkdir home/extra
    cp key.pem home/extra/copy
    run -0 pack home/env --sign <(cat key.pem) --add home/extra --include linked
    [[ $(grep -c 'leaving out .*: it holds the key' <<<"$output") == 6 ]]
    arrive
    [[ $(grep -rlI PRIVATE new) == "$ROOTS/proj/other.pem" && ! -e $ROOTS/proj/key.der ]]
}

@test "earlier output of any format and name, its ptunpack, and stages stay at home" {
    need mksquashfs
    project home/proj pkg
    put "home/env/$SITE/proj.pth" "$HERE/home/proj"
    mkdir home/proj/out
    cp "$STATIC_UNPACKER" home/proj/ptunpack
    tar -czf home/proj/data.tar.gz -C home/env .
    mksquashfs home/env home/proj/data.sqsh -quiet -no-progress
    (
        tiny_unpacker
        for format in tar.zst run; do
            ptpack --quiet home/env --format $format -o "home/proj/out/$format.old"
        done
        for format in tar tar.gz tar.bz2 tar.xz zip squashfs; do
            ptpack --quiet home/env --format $format --arcroot top --dest-prefix /there \
                --exclude 'data.*' -o "home/proj/out/$format.old"
        done
    )
    rm home/proj/out/ptunpack
    put home/proj/.next.tar.zst.ptpack-stage.host.1.abcdef/output
    run -0 pack home/env --include out/zip.old
    [[ $(grep -c 'leaving out' <<<"$output") == 9 ]]
    arrive
    [[ $(files_in $ROOTS/proj) == "data.sqsh data.tar.gz out/zip.old pkg/__init__.py setup.py" ]]
}

@test "the files that take the command's own output stay at home" {
    project home/proj pkg
    put "home/env/$SITE/proj.pth" "$HERE/home/proj"
    put home/proj/tee.log
    mkfifo ready
    {
        echo opened >&2
        read -r <ready
        ptpack home/env -o - >home/proj/out
    } 2>&1 | tee home/proj/tee.log | { read -r && echo >ready && cat; } >home/proj/last.log
    grep -q "leaving out $HERE/home/proj/tee.log" home/proj/tee.log
    ptunpack --quiet home/proj/out new
    [[ $(files_in $ROOTS/proj) == "pkg/__init__.py setup.py" ]]
}
