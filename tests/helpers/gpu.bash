# Libraries with GPU code, made without any GPU toolkit.

# fatbin KIND UNIT...: prints a section; fixtures/gpu/fatbin.py tells how.
fatbin() {
    python3 "$FIXTURES/gpu/fatbin.py" "$@"
}

# library FILE [CC OPTION]...: an empty library, named after the file, that needs no libc.
library() {
    mkdir -p "${1%/*}"
    cc -shared -nostdlib -Wl,--no-as-needed,-soname,"${1##*/}" -x c /dev/null -x none -o "$@"
}

# gpu_library FILE SECTION [CC OPTION]...: the same, with standard input as that section.
gpu_library() {
    local file=$1 section=$2
    shift 2
    library "$file" "$@"
    cat >section.bin
    objcopy --add-section "$section=section.bin" "$file"
    rm section.bin
}

# torch_version PREFIX VERSION CUDA HIP: the last two are Python literals.
torch_version() {
    local folder=$1/lib/python3.12/site-packages/torch
    mkdir -p "$folder"
    printf "__version__ = '%s'\ncuda: Optional[str] = %s\nhip = %s\n" "${@:2}" >"$folder/version.py"
}
