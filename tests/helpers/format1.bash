# The frozen tree of format 1. Like fixtures/format1, it never changes.

# padded SIZE TEXT: the text, filled up with NULs.
padded() {
    printf '%s' "$2"
    head -c "$(($1 - ${#2}))" /dev/zero
}

# frozen_tree FOLDER PREFIX MPI: the tree as it is when relocated for those two paths.
frozen_tree() {
    cp -R "$FIXTURES/format1" "$1"
    chmod -R u+w "$1"
    mkdir "$1/lib"
    sed -i "s|/home/me/env|$2|" "$1"/bin/*
    { printf 'x\0' && padded 262 "$2/share" && printf end; } >"$1/lib/padded"
    padded 301 "$2/lib:$3/lib" >"$1/lib/search"
    ln -s "$3/lib" "$1/lib/mpi"
    ln -s hello "$1/bin/alias"
    ln "$1/share/hello.txt" "$1/share/same.txt"
    echo latin >"$1/share/"$'caf\xe9'
}
