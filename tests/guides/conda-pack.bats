#!/usr/bin/env bats
# The table in "Coming from conda-pack", with both programs side by side.
load cluster

setup_file() {
    make_cluster "$(python_env)"
    mkdir "$CLUSTER/laptop/bin"
    ln -s "$(conda_pack_env)"/bin/conda{,-pack} "$CLUSTER/laptop/bin"
    PATH=$CLUSTER/laptop/bin:$PATH
}

# members ARCHIVE: the types and names of its files, but for those that the packer adds.
members() {
    rm -rf opened
    case $1 in
    *.squashfs) unsquashfs -quiet -no-progress -dest opened "$1" ;;
    *) mkdir opened && bsdtar -xf "$1" -C opened ;;
    esac
    find opened ! -type d -printf '%y %P\n' |
        grep -vE '[ /](\.ptpack/|bin/((de)?activate|conda.unpack))' | sort
}

# both_pack OUTPUT OPTION...: the two programs take the options, and pack the same files.
both_pack() {
    local name=$1
    shift
    conda-pack -q -f -p "$(zlib_env)" -o "theirs/$name" "$@"
    ptpack -q -f -p "$(zlib_env)" -o "ours/$name" "$@"
    members "theirs/$name" >theirs.list
    members "ours/$name" >ours.list
    [[ -s ours.list ]]
    diff theirs.list ours.list
}

@test "the same lines open, activate, relocate and deactivate either archive" {
    for pack in "$(span 'conda-pack -n NAME')" "$(span '-o NAME.tar.gz')"; do
        on_laptop "${pack//NAME/myenv} --quiet --compress-level 1"
        install -m 644 myenv.tar.gz env.tar.gz
        run -0 on_login "mkdir DEST; $(span 'tar -xf env.tar.gz'); $(span 'source DEST/bin/activate')
            conda-unpack -v
            python -c 'import ssl; print(ssl.get_default_verify_paths().cafile)'
            cd DEST; $(span 'source bin/deactivate'); echo \$PATH"
        [[ ${lines[-2]} == /home/me/DEST/ssl/cert.pem && ${lines[-1]} == "$SITE_PATH" ]]
        rm -r DEST myenv.tar.gz
    done
}

@test "the formats hold the same files" {
    # conda-pack refuses a zip with a link from one package to another.
    for format in zip tar tar.gz tgz tar.bz2 tbz2 tar.xz txz squashfs; do
        both_pack "env.$format" --format "$format" --exclude lib/libz.so
    done
    both_pack env.tar.gz --format infer
}

@test "the options choose the same files" {
    both_pack env.tar --exclude 'include/*' --include include/zlib.h
    both_pack env.tar --arcroot top/env
    both_pack env.zip --zip-symlinks --no-zip-64
    both_pack env.tar.gz -j 2 --compress-level 1 --ignore-editable-packages --ignore-missing-files
}

@test "-d writes the same path" {
    both_pack env.tar -d /apps/zlib
    run -0 tar -xOf theirs/env.tar lib/pkgconfig/zlib.pc
    [[ $output == *prefix=/apps/zlib* && $output == "$(<opened/lib/pkgconfig/zlib.pc)" ]]
}

@test "what is not offered is refused" {
    for option in --format={no-archive,parcel} --parcel-{root,name,version,distro}=x; do
        run -2 ptpack -p "$(zlib_env)" -o refused "$option"
    done
}

@test "a tar.zst opens with ptunpack, or with tar and conda-unpack" {
    on_laptop "ptpack -q $(zlib_env) -o env.tar.zst $(span '--format tar.zst')"
    on_login "PATH=.:\$PATH; $(span 'ptunpack env.tar.zst DEST')
        mkdir plain; tar -xf env.tar.zst -C plain; plain/bin/conda-unpack"
    grep -x prefix=/home/me/DEST DEST/lib/pkgconfig/zlib.pc
    grep -x prefix=/home/me/plain plain/lib/pkgconfig/zlib.pc
    rm -r DEST
}

@test "a pipe gives a plain folder, which can move" {
    CONDA_PREFIX=$(zlib_env) on_laptop "$(span '| ptunpack - DEST')"
    mv DEST DIR
    on_laptop "$(span 'ptunpack relocate DIR')"
    grep -x "prefix=$PWD/DIR" DIR/lib/pkgconfig/zlib.pc
}
