# Envs and trees for the tests of relocation.

# where_program OUTPUT PREFIX [CC OPTION]...: a program that prints PREFIX/share/hello.txt.
where_program() {
    cc -o "$1" -DPREFIX="\"$2\"" "${@:3}" "$FIXTURES/relocation/where.c"
}

# varied_env NAME: a small env with a padded binary, a script, an outside link and a hook.
varied_env() {
    local prefix=$PWD/$1
    small_env "$prefix"
    where_program "$prefix/bin/where" "$prefix" -DPADDED
    printf '#!%s/bin/python\nprint("tool")\n' "$prefix" >"$prefix/bin/tool"
    chmod +x "$prefix/bin/tool"
    conda_record "$prefix" where 1.0 bin/where:placeholder bin/tool:placeholder
    mkdir -p "$prefix/etc/conda/activate.d"
    echo 'export MPI_HOME=/opt/mpi MPI_LIB="/opt/mpi/my lib" OTHER=/opt/mpi2' \
        >"$prefix/etc/conda/activate.d/mpi.sh"
    ln -s /opt/mpi/bin/mpirun "$prefix/bin/mpirun"
}

# For setup_file: sets BUNDLE to the bundle of a varied env that is then gone.
pack_varied_env() {
    need cc jq
    cd "$BATS_FILE_TMPDIR" || return
    varied_env source
    mkdir source/share/sealed
    echo "$PWD/source" >source/share/sealed/prefix.txt
    chmod 444 source/share/sealed/prefix.txt
    chmod 555 source/share/sealed
    export BUNDLE=$PWD/varied.tar.zst
    ptpack -q source -o "$BUNDLE"
    unseal source
    rm -r source
}

unseal() {
    chmod -R u+w "$@"
}

# fresh_fingerprint DEST [OPTION]...: that of $BUNDLE unpacked at DEST, which is removed again.
fresh_fingerprint() {
    ptunpack -q "$BUNDLE" "$@"
    fingerprint "$1"
    unseal "$1"
    rm -r "$1"
}

# long_path BYTES: an absolute path of that length in the current folder.
long_path() {
    printf '%s/%0*d' "$PWD" $(($1 - ${#PWD} - 1)) 0
}
