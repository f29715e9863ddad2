#!/usr/bin/env bats
# ptunpack list and clean.
# shellcheck disable=SC2016 # the scripts in single quotes are for other shells
load ../helpers/common
load ../helpers/processes
stub_unpacker

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    export ONE=$PWD/one.tar.zst TWO=$PWD/two.tar.zst
    small_env demo
    echo '# cmd: conda create' >demo/conda-meta/history
    cp "$(type -P cat)" demo/bin/wait-for-input
    ptpack -q demo -o "$ONE"
    echo more >demo/share/more.txt
    ptpack -q demo -o "$TWO"
}

setup() {
    enter_test
    OLD=$PWD/env.generations/1
}

# cached BUNDLE: prints the path of its tree.
cached() {
    ptunpack run "$1" --dir cache -- hello
}

# age DAYS FOLDER
age() {
    find "$2" -exec touch -h -d "$1 days ago" {} +
}

clean_all() {
    ptunpack clean --dir cache --older-than 0
}

two_generations() {
    ptunpack update -q "$ONE" env
    ptunpack update -q "$TWO" env
}

# job COMMAND...: starts one that copies its input, and returns once it does. end_job ends it.
job() {
    rm -f to-job from-job
    mkfifo to-job from-job
    exec "$@" <to-job >from-job 3>&- &
    JOB=$!
    exec 8>to-job 9<from-job
    echo started >&8
    read -r <&9
}

end_job() {
    exec 8>&- 9<&-
    wait "$JOB"
}

@test "list shows the names, dates and sizes of run's trees, and creates no cache" {
    export TMPDIR=$PWD TZ=UTC
    [[ $(ptunpack list) == "No trees in $PWD/ptpack-$(id -u)." && ! -e ptpack-$(id -u) ]]
    tree=$(ptunpack run "$ONE" -- hello)
    find "$tree" -exec touch -d '2020-02-03 04:05' {} +
    ptunpack info "$ONE" --json >bundle.json
    run -0 ptunpack list
    [[ ${lines[1]} == "demo  $(jq -r '.files_sha256[:12]' bundle.json) "*" kB  2020-02-03 04:05  2020-02-03 04:05  $tree" ]]
    ptunpack run "$tree" -- true
    ptunpack list --json | jq -e --slurpfile info bundle.json --arg tree "$tree" '.env == null and (.trees[]
        | .path == $tree and .bytes == $info[0].bytes and .unpacked == 1580702700
          and .last_used > now - 3600 and .current == false)'
}

@test "a tree is kept for 14 days after its last start, also one that an older release only read" {
    idle=$(cached "$ONE") started=$(cached "$TWO")
    mkdir cache/mine
    age 13 cache
    run -0 ptunpack clean --dir cache
    [[ $output == *"Kept $idle: it was used less than 14 days ago"* ]]
    age 15 cache
    cached "$TWO"
    touch -a -d '15 days ago' "$started/.ptpack/sample"
    run -0 ptunpack clean --dir cache
    [[ $output == *"Removed $idle (demo)"* && $(ls -A cache) == "${started##*/}"$'\nmine' ]]
    age 15 cache
    touch -a -d '3 days ago' "$started/.ptpack/sample"
    ptunpack clean --dir cache --older-than 4
    [[ -d $started ]]
    run -0 --separate-stderr ptunpack clean -q --dir cache --older-than 2
    [[ -z $output && $(ls -A cache) == mine ]]
}

@test "a tree is kept while a job has it in its variables, runs its program, or works in it" {
    tree=$(cached "$ONE")
    ln -s cache other-name
    for way in 'exec ptunpack run "$ONE" --dir cache -- cat' 'exec env -i "$0/bin/wait-for-input"' \
        'cd "$0/share" && exec env -i cat' 'PATH=$PATH:$PWD/other-name/${0##*/}/bin exec cat'; do
        job sh -c "$way" "$tree"
        run -0 clean_all
        [[ $output == "Kept $tree: it is in use by process $JOB ("* ]]
        end_job
    done
    job env OLDPWD="$tree" NEXT="$tree-1/bin" cat
    [[ $(clean_all) == "Removed $tree (demo)" ]]
    end_job
}

@test "a tree is kept for a container that mounts it, and for a job that /proc does not show" {
    need bwrap unshare
    tree=$(cached "$ONE")
    mkdir inside
    job unshare -rm sh -ec 'mount --bind "$0" inside; exec cat' "$tree"
    [[ $(clean_all) == "Kept $tree: it is in use by process "* ]]
    end_job
    [[ $(stat -f -c %T .) == @(ext2/ext3|xfs|btrfs|tmpfs|overlayfs) ]] || need a-local-disk
    job "$tree/bin/wait-for-input"
    ASAN_OPTIONS=detect_leaks=0 run -0 bwrap --dev-bind / / --unshare-pid --proc /proc \
        ptunpack clean --dir cache --older-than 0
    [[ $output == *'a process that has bin/wait-for-input open' ]]
    end_job
}

@test "a run that is about to exec keeps its tree, and one that meets a clean unpacks again" {
    need strace flock
    tree=$(cached "$ONE")
    # The shared lock lasts from before the first look at the tree until the exec.
    traced -y -e trace=flock,close,execve,openat ptunpack run "$ONE" --dir cache -- true
    sed -n '/LOCK_SH/,/execve/p' trace >held
    grep -q .ptpack/sample held
    run -1 grep -F "close($(sed -n '1s/.*flock(\([0-9]*\).*/\1/p' held)<" held
    [[ $(watched flock -s "$tree" ptunpack clean --dir cache --older-than 0) == *'a job is starting from it' ]]

    exec 8<"$tree"
    flock 8
    exec ptunpack run "$ONE" --dir cache -- hello >seen 3>&- 8<&- &
    eventually has_open $! "$tree"
    mv "$tree" gone
    exec 8<&-
    wait $!
    [[ $(<seen) == "$tree" && -d $tree ]]
}

@test "added and edited files keep their tree and are named, and bytecode does not" {
    tree=$(cached "$ONE")
    mkdir "$tree/lib/__pycache__" "$tree/results"
    touch "$tree/lib/__pycache__/a.pyc" "$tree/results/"$'a\nb'
    echo mine >"$tree/share/hello.txt"
    before=$(fingerprint "$tree")
    run -0 clean_all
    [[ ${lines[1]} == '  results/a\x0ab' && ${lines[2]} == '  share/hello.txt' ]]
    [[ $(fingerprint "$tree") == "$before" ]]
    rm "$tree/results/"* "$tree/share/hello.txt"
    clean_all
    [[ -z $(ls -A cache) ]]
}

@test "a purged tree goes if another lends it a file list, or if only folders are left" {
    first=$(cached "$ONE")
    rm "$first/.ptpack/files.jsonl"
    [[ $(clean_all) == *'cannot be told from'*files.jsonl* ]]
    [[ $(cached "$ONE") == "$first-1" ]]
    emptied=$(cached "$TWO")
    find "$emptied" ! -type d -delete
    [[ $(ptunpack list --dir cache | grep -F "$emptied") == '? '* ]]
    clean_all
    [[ -z $(ls -A cache) ]]
}

@test "a mount in a tree or on it keeps the tree, and a symlink is not followed" {
    need unshare
    tree=$(cached "$ONE")
    mkdir data
    touch data/mine
    ln -s ../data "cache/$(printf %032d 0)"
    run -0 unshare -rm sh -ec 'mount --bind data cache/*[1-9]*/lib
        exec ptunpack clean --dir cache --older-than 0'
    [[ ${lines[0]} == *'mounted there'* && ${lines[1]} == '  lib' ]]
    run -0 unshare -rm sh -ec 'mount --bind cache/*[1-9]* cache/*[1-9]*
        exec ptunpack clean --dir cache --older-than 0'
    [[ $output == "Kept $tree: it is a mount point" && -e data/mine ]]
}

@test "clean works on a full disk, and clears what a killed clean or unpack left" {
    need unshare strace
    run -0 on_tmpfs nr_inodes=100,mode=700 sh -ec 'ptunpack run "$ONE" --dir disk -- true
        mkdir disk/full; n=0; while touch disk/full/$((n += 1)); do :; done 2>/dev/null
        ptunpack clean --dir disk --older-than 0'
    [[ $(<disk.left) == full ]]

    tree=$(cached "$ONE")
    run -137 traced -e inject=unlinkat:signal=KILL:when=9 ptunpack clean --dir cache --older-than 0
    run -137 traced -e inject=syncfs:signal=KILL ptunpack run "$TWO" --dir cache -- true
    [[ ! -e $tree && $(ls -A cache) == *ptpack-stage* && $(ls -A cache) == *ptpack-removed* ]]
    ptunpack clean --dir cache
    [[ -z $(ls -A cache) ]]
}

@test "a start changes nothing in a plain tree, and works from a read-only cache or env" {
    need bwrap
    ptunpack -q "$ONE" plain
    cached "$ONE"
    two_generations
    age 20 .
    ptunpack run plain -- true
    bwrap --dev-bind / / --ro-bind "$PWD" "$PWD" --chdir "$PWD" \
        sh -ec 'ptunpack run "$ONE" --dir cache -- true; ptunpack run env -- true' 2>"$BATS_FILE_TMPDIR/printed"
    [[ -z $(find . -mtime -19) && ! -s $BATS_FILE_TMPDIR/printed ]]
}

@test "a generation is kept while current, for 14 days after that or a start, and under a job" {
    ptunpack update -q "$ONE" env
    age 30 env.generations
    job ptunpack run env -- cat
    age 30 env.generations
    ptunpack update -q "$TWO" env
    ptunpack list env --json | jq -e '[.trees[] | [.generation, .current]] == [[1, false], [2, true]]'
    [[ $(ptunpack clean env) == "Kept $OLD: it was used less than 14 days ago"* ]]
    age 30 env.generations
    [[ $(ptunpack clean env) == "Kept $OLD: it is in use by process $JOB (cat)"* ]]
    end_job
    ptunpack run "$OLD" -- true
    [[ $(ptunpack clean env) == "Kept $OLD: it was used less"* ]]
    ln -s env.generations/1 stable
    [[ $(ptunpack clean env --older-than 0) == "Kept $OLD: the symlink stable leads to it"* ]]
    rm stable
    # Its program is a hard link to the old generation's.
    job env/bin/wait-for-input
    run -0 ptunpack clean env --older-than 0
    end_job
    [[ ${lines[0]} == "Removed $OLD (demo)" && ${lines[1]} == *'/2: it is current' ]]
    [[ $(ls -A env.generations) == $'2\n2.json' ]]
    ptunpack verify env
}

@test "of the generations that have a user's file, the newest stays unless the current one has it" {
    ptunpack update -q "$ONE" env
    printf '#!/bin/sh\necho %s\n' "$PWD/env.generations/1" >env/bin/mine
    touch env/share/notes
    echo '# cmd: conda install' >>env/conda-meta/history
    ptunpack update -q "$TWO" env
    ptunpack update -q "$ONE" env
    rm env/share/notes
    run -0 ptunpack clean env --older-than 0
    [[ ${lines[0]} == 'Removed '*/1* && ${lines[1]} == 'Kept '*/2:* && ${lines[2]} == '  share/notes' ]]
    [[ ${lines[3]} == 'Kept '*'/3: it is current' ]]
}

@test "clean clears what a killed update left, and a generation whose record was purged ages" {
    need strace
    umask 002
    ptunpack update -q "$ONE" env
    rm "$OLD.json"
    ptunpack update -q "$TWO" env
    run -137 traced -e inject=syncfs:signal=KILL ptunpack update "$ONE" env
    [[ $(ls -A env.generations) == *ptpack-stage* && $(stat -c %a env.generations.lock) == 660 ]]
    age 15 env.generations
    ptunpack clean env
    [[ ! -e $OLD && $(ls -A env.generations) != *ptpack-stage* ]]
}

@test "clean waits for an update or a rollback, and sees which generation that made current" {
    need flock
    two_generations
    exec 8>env.generations.lock
    flock 8
    exec ptunpack clean env --older-than 0 >printed 3>&- 8>&- &
    eventually has_open $! generations.lock
    ln -sfn env.generations/1 env
    exec 8>&-
    wait $!
    grep -qx "Kept $OLD: it is current" printed
}

@test "a plain tree is its own current one, and what is no env or no private cache is refused" {
    ptunpack -q "$ONE" plain
    [[ $(ptunpack clean plain --older-than 0) == "Kept $PWD/plain: it is current" ]]
    mkdir -m 777 open
    run -4 ptunpack clean --dir open
    [[ $output == *'other users can write in it'* ]]
    run -3 ptunpack list open
    [[ $output == *--dir* ]]
    run -2 ptunpack clean plain --dir open
    run -2 ptunpack clean plain --older-than -1
    two_generations
    mv env renamed
    run -4 ptunpack clean env --older-than 0
    ln -s env.generations/7 env
    run -4 ptunpack clean env --older-than 0
    [[ -d $OLD && -d renamed ]]
}
