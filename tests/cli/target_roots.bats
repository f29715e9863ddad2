#!/usr/bin/env bats
# --target with a folder that holds a Linux system.
load ../helpers/common

# ./env has a C++ program's needs and a bash script; ./root is a system with glibc 2.17.
setup() {
    enter_test
    need_node
    need cc
    cp -a "$("$HELPERS/node" 2.17 --root)" root
    small_env env
    echo 'int main(void) { return 0; }' >main.c
    printf '#!/bin/bash\n' >env/bin/script
    chmod +x env/bin/script
}

@test "a system's own files decide, and nothing of this machine does" {
    cc -o env/bin/new main.c
    run -1 ptpack check env --target ./root
    [[ $output == *"cannot run on root (glibc 2.17)"* ]]
    run -1 ptpack env --target root
    rm env/bin/new
    ptpack -q env --target root/
    LD_LIBRARY_PATH=/usr/lib ptpack check --json env.tar.zst >report
    jq -e '.target | .glibc == "2.17" and .probed and .gpus == []
        and [.kernel, .cpu_level, .page_size, .driver, .glibcxx] == [null, null, null, null, null]' report
    jq -e '.findings[] | select(.rule == "shebang" and .severity == "warning")' report
}

@test "absolute symlinks stay within the root" {
    mkdir root/real
    mv root/lib64/libc.so.6 root/real/
    ln -s /real/libc.so.6 root/lib64/
    ln -s "$(cc -print-file-name=libstdc++.so.6)" root/lib64/
    ptpack check --json env --target ./root | jq -e '.target | .glibc == "2.17" and .glibcxx == null'
}

@test "what a whole system lacks is absent, and what a sysroot lacks is unknown" {
    cc -shared -nostdlib -Wl,-soname,libstdc++.so.6 -o libstdc++.so.6 main.c
    cc -nostdlib -Wl,-e,main,--no-as-needed -o env/bin/program main.c libstdc++.so.6
    run -1 ptpack check env --target ./root
    [[ $output == *libstdc++.so.6* ]]

    mkdir -p conda/x86_64-conda-linux-gnu/sysroot
    mv root/lib64 conda/x86_64-conda-linux-gnu/sysroot/
    for folder in conda conda/*/sysroot; do
        ptpack check --json env --target "$folder" >report
        jq -e '.ok and .target.glibc == "2.17" and (.target.probed | not)' report
        jq -e 'all(.findings[] | select(.rule == "shebang"); .severity == "note")' report
    done
}

@test "a folder with no loader, or no libc, is refused" {
    run -2 ptpack check env --target ./env
    [[ $output == *"./env holds no Linux system: it has no loader"* ]]
    rm root/lib64/libc.so.6
    run -2 ptpack env --target ./root
    [[ $output == *"no libc.so.6"* && ! -e env.tar.zst ]]
}
