#!/usr/bin/env bats
# What is not ours to change or to drop is left alone and named, until it can be moved.
load ../helpers/common

setup() {
    enter_test
    need jq
    tiny_unpacker
    small_env env
    mkdir env/data
    echo "$PWD/env" >env/job.log
    ptpack -q env
    ptunpack -q env.tar.zst a
}

@test "a tree within a tree is named, and still moves by itself" {
    ptunpack -q env.tar.zst a/envs/inner
    before=$(fingerprint a/envs/inner)
    mv a b
    run -0 ptunpack -q relocate b
    [[ $output == *"run: ptunpack relocate $PWD/b/envs/inner" && $(fingerprint b/envs/inner) == "$before" ]]
    ptunpack -q relocate b/envs/inner
    ptunpack verify b/envs/inner
    [[ $(b/envs/inner/bin/hello) == "$PWD/b/envs/inner" ]]
}

@test "a packed log that a job has open is neither swapped nor removed" {
    exec 7>>a/job.log
    mv a b
    run -0 ptunpack -q relocate b
    [[ $output == *"open for writing: job.log" && b/job.log -ef /dev/fd/7 ]]
    exec 7>&-
    ptunpack -q relocate b
    ptunpack verify b
    exec 7>>b/job.log
    run -0 ptunpack -qf env.tar.zst b
    [[ $output == *"kept: job.log" && b.kept/job.log -ef /dev/fd/7 ]]
}

@test "a mount on one of the env's folders is not written through" {
    need bwrap
    mkdir dataset
    echo "$PWD/a/x" >dataset/x.csv
    before=$(fingerprint dataset)
    mv a b
    run -0 bwrap --dev-bind / / --bind dataset "$PWD/b/data" ptunpack -q relocate b
    [[ $output == *"mount point: data" && $(fingerprint dataset) == "$before" ]]
}

@test "what was left is named each time, and follows once it can" {
    echo "$PWD/a/lib" | tee a/app.cfg a/run{1..30}.log
    exec 7>>a/app.cfg
    mv a b
    ptunpack -q relocate b
    run -0 ptunpack -q relocate b
    [[ $(grep -c 'left with its old path' <<<"$output") == 31 ]]
    exec 7>&-
    rm b/run*.log
    echo "$PWD/a/another env" >b/later.txt
    mv b c
    ptunpack -q relocate c
    [[ $(<c/app.cfg) == "$PWD/c/lib" && $(<c/later.txt) == "$PWD/a/another env" ]]
    run -0 ptunpack relocate c
    [[ $output == *"already relocated"* ]]
}

@test "a binary that one move could only name is named by the next, and by a pack" {
    printf '\0%s/lib\0' "$PWD/a" >a/built.bin
    mv a b
    ptunpack -q relocate b
    mv b c
    run -0 ptunpack -q relocate c
    [[ $output == *"cannot be rewritten"*built.bin ]]
    run -0 ptpack -q c -o again.tar.zst
    [[ $output == *"stays in 1 binary"*built.bin* ]]
}

@test "a user's image with an env in it travels, and ours is left out with a warning" {
    need mksquashfs
    mkdir -p add image/{data,opt/env}
    ptpack -q env -o export.tar
    tar -xf export.tar -C image/opt/env
    mksquashfs image add/container.sqfs -quiet -no-progress -mem 64M
    mksquashfs a add/unpacked.sqfs -quiet -no-progress -mem 64M
    ptpack -q env -d /opt/env --arcroot opt/env -o add/ours.squashfs
    run -0 ptpack -q env --add add -o added.tar.zst
    [[ $output == *"warning: leaving out $PWD/add/ours.squashfs"* ]]
    [[ $(tar -tf added.tar.zst | grep -o '[a-z]*\.sq[a-z]*$' | xargs) == 'container.sqfs unpacked.sqfs' ]]
}

@test "what -f kept in a tree stays at home when that is packed" {
    touch a/mine
    env -C a ptunpack -qf ../env.tar.zst .
    run -0 ptpack a -o again.tar.zst
    [[ $output == *"leaving out $PWD/a/ptunpack.kept"* && $(tar -tf again.tar.zst) != *mine* ]]
}
