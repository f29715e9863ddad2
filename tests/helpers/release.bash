# The files that packaging/release wrote to the folder $PTPACK_RELEASE.

RELEASE=$(realpath -e "${PTPACK_RELEASE:?name the folder that packaging/release filled}")
# An installed ptpack must find its unpackers by itself.
unset PTPACK_UNPACKER

# opened_tarball ARCH: prints the folder that its tarball holds. Tests must not change it.
opened_tarball() {
    local folder=$BATS_RUN_TMPDIR/opened-$1
    if [[ ! -d $folder ]]; then
        mkdir "$folder"
        tar -xf "$RELEASE"/ptpack-*-linux-"$1".tar.gz -C "$folder" || return
    fi
    echo "$folder"/*
}
