# Venvs, whose base Python travels as a root.
load ../helpers/common
load ../helpers/envs
stub_unpacker

BASE=.ptpack/roots/python

makers() {
    real_env venv-makers python=3.14 uv virtualenv
}

# A Python in a folder of its own, as pyenv or `make install` leaves one.
standalone_python() {
    local program
    program=$(realpath "$SYSTEM_PYTHON")
    mkdir -p "$1"/{bin,lib,include}
    cp "$program" "$1/bin/"
    ln -s "${program##*/}" "$1/bin/python3"
    tar -C /usr -cf - --exclude='config-*' --exclude=test {lib,include}/"${program##*/}" |
        tar -C "$1" -xf -
}

@test "uv's venv of conda's Python 3.14 takes only what Python depends on" {
    need_node
    "$(makers)/bin/uv" venv --quiet --no-project --no-cache --python "$(makers)/bin/python" home/venv
    pack home/venv
    [[ $(whole_on_node) == whole ]]
    [[ -e node/env/$BASE/share/terminfo && ! -e node/env/$BASE/bin/uv ]]
}

@test "a copying venv of a venv of Python 3.6 runs an egg-link, also after a second pack" {
    need_node
    base=$(real_env python3.6 python=3.6 pip setuptools)
    "$base/bin/python" -m venv --without-pip home/outer
    home/outer/bin/python -m venv --without-pip --copies --system-site-packages home/venv
    put home/proj/old.py "print(__file__)"
    put home/proj/setup.py "from setuptools import setup; setup(name='old', py_modules=['old'])"
    (cd home/proj && LD_LIBRARY_PATH=$base/lib ../venv/bin/python setup.py --quiet develop)
    pack home/venv
    ptunpack --quiet bundle.tar.zst between
    ptpack --force --quiet between -o bundle.tar.zst
    [[ $(whole_on_node) == whole ]]
    [[ $(on_node 2.17 -- env/bin/python -m old) == /work/env/.ptpack/roots/proj/old.py ]]
}

@test "the system's Python travels with its data and headers, and without the rest of /usr" {
    need bwrap cc
    "$SYSTEM_PYTHON" -m venv --without-pip home/venv
    run -0 ptpack check home/venv --exclude '*/encodings'
    [[ $output == *"encodings/__init__.py is left out, and Python cannot start without it"* ]]
    pack home/venv
    arrive
    [[ $(without_system_python new/bin/python "$FIXTURES/envs/self_check.py" "$HERE/new") == whole ]]
    [[ $(echo "new/$BASE"/bin/* | wc -w) == 1 ]]
    [[ -z $(find new -name dist-packages -o -xtype l -o -lname '/*') ]]
    include=$(new/bin/python -c 'import sysconfig; print(sysconfig.get_config_var("INCLUDEPY"))')
    without_system_python cc -shared -fPIC -I "$include" "$FIXTURES/envs/answer.c" -o answer.so
    [[ $(without_system_python new/bin/python -c 'import answer; print(answer.value)') == 42 ]]
}

@test "virtualenv's venv of a standalone Python can be copied, packed, and then installed into" {
    need bwrap micromamba
    standalone_python home/python
    put home/python/share/whole.txt
    "$(makers)/bin/virtualenv" --quiet --app-data "$HERE/app-data" --no-periodic-update \
        --python home/python/bin/python3 home/first
    cp -a home/first home/venv
    pack home/venv
    arrive
    [[ $(without_system_python new/bin/python "$FIXTURES/envs/self_check.py" "$HERE/new") == whole ]]
    [[ -f new/$BASE/share/whole.txt ]]
    run -1 grep -E "^(home|base-.*|executable) = $HERE/home" new/pyvenv.cfg
    make_wheel extra 1
    new/bin/pip install --quiet extra-1-*.whl
    [[ $(new/bin/extra) == "extra 1" ]]
    new/bin/pip uninstall --quiet --yes extra
    [[ ! -e new/bin/extra ]]
}

@test "a venv whose base Python is gone, or is now another version, is named" {
    put home/venv/pyvenv.cfg "home = $HERE/home/python/bin"
    mkdir -p home/venv/{bin,lib/python3.9}
    ln -s "$HERE/home/python/bin/python3" home/venv/bin/python
    run -4 pack home/venv
    [[ $output == *"base Python of $HERE/home/venv is gone: $HERE/home/python/bin"*"make the venv anew"* ]]
    put home/python/bin/python3.10
    put home/python/lib/python3.10/os.py
    put home/python/lib/python3.9/os.py
    ln -s python3.10 home/python/bin/python3
    run -4 pack home/venv
    [[ $output == *"has no python3.9"* ]]
    [[ ! -e bundle.tar.zst ]]
}

# bare_base PREFIX: what tells a Python 3.12, and a venv of it at ./home/venv.
bare_base() {
    put "$1/bin/python3.12"
    put "$1/lib/python3.12/os.py"
    mkdir -p home/venv/bin "home/venv/$SITE"
    ln -s "$HERE/$1/bin/python3.12" home/venv/bin/python
    printf 'home = %s\ninclude-system-site-packages = false\n' "$HERE/$1/bin" >home/venv/pyvenv.cfg
}

@test "a standalone base's packages and their scripts travel only if the venv sees them" {
    bare_base home/python
    dist "home/python/$SITE" heavy
    printf '%s,,\n' ../../../bin/heavy3.12 ../../../share/heavy.dat \
        >>"home/python/$SITE/heavy-1.0.dist-info/RECORD"
    put "home/python/$SITE/old.egg-info/entry_points.txt" $'[console_scripts]\nold = old:main'
    for file in bin/{heavy3.12,old,pydoc3} share/heavy.dat lib/python3.9/site-packages/other.py; do
        put "home/python/$file"
    done
    ln -s heavy3.12 home/python/bin/heavy
    pack home/venv
    ptunpack --quiet bundle.tar.zst unseen
    [[ $(files_in unseen/$BASE) == "bin/pydoc3 bin/python3.12 lib/python3.12/os.py" ]]

    printf 'prompt = x\r Include-System-Site-Packages\t=  True \r\n' >>home/venv/pyvenv.cfg
    pack home/venv
    arrive
    [[ -f new/$BASE/bin/heavy && -d new/$BASE/$SITE/heavy-1.0.dist-info ]]
    [[ ! -e new/$BASE/lib/python3.9/site-packages ]]
}

@test "a conda base brings the libraries that travelling files load from it, and no others" {
    need cc
    bare_base home/conda
    library() { cc -shared -xc /dev/null -xnone -Lhome/conda/lib -Wl,--no-as-needed -o "$@"; }
    for name in deep unused by_hand; do
        library "home/conda/lib/lib$name.so"
    done
    library home/conda/lib/libgui.so.1.0 -ldeep
    ln -s libgui.so.1.0 home/conda/lib/libgui.so
    library home/conda/lib/python3.12/_gui.so -lgui
    mkdir -p home/conda/lib/glibc-hwcaps/x86-64-v3
    cp home/conda/lib/{,glibc-hwcaps/x86-64-v3/}libby_hand.so
    library "home/venv/$SITE/libunused.so"
    # A loader with a third meaning of $LIB goes on to Python's RPATH.
    for lib in lib64 lib/x86_64-linux-gnu; do
        install -D -t "home/venv/$SITE/$lib" home/conda/lib/libby_hand.so
    done
    library "home/venv/$SITE/wheel.so" -lby_hand -lunused -Wl,--disable-new-dtags,-rpath,\$ORIGIN/\$LIB:\$ORIGIN
    put home/conda/share/gui.dat
    conda_record home/conda python 3.12 bin/python3.12 lib/python3.12/{os.py,_gui.so}
    conda_record home/conda gui 1 lib/libgui.so{,.1.0} share/gui.dat
    conda_record home/conda deep 1 lib/libdeep.so
    conda_record home/conda unused 1 lib/libunused.so
    pack home/venv --allow '*'
    arrive
    [[ $(cd new/$BASE && echo lib/lib* share/*) == \
        "lib/libby_hand.so lib/libdeep.so lib/libgui.so lib/libgui.so.1.0 share/gui.dat" ]]
    [[ -f new/$BASE/lib/glibc-hwcaps/x86-64-v3/libby_hand.so ]]
}
