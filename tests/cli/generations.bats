#!/usr/bin/env bats
# ptunpack update and rollback.
# shellcheck disable=SC2016,SC2030,SC2031 # scripts for other shells; a helper sets $status in its own test
load ../helpers/common
load ../helpers/processes
stub_unpacker

SITE=lib/python3.12/site-packages

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    small_env src
    mkdir -p src/{project,"$SITE"/packed}
    echo 'step = 1' >src/project/train.py
    echo same >src/project/same.py
    echo 'version = 1' >"src/$SITE/packed/__init__.py"
    echo 1 >src/share/version
    echo '# cmd: create' >src/conda-meta/history
    ln -s /home/me/mpi/lib src/lib/mpi
    ptpack -q src -o 1.tar.zst 2>/dev/null
    echo 2 >src/share/version
    mkdir "src/$SITE/late"
    echo 'version = 2' >"src/$SITE/late/__init__.py"
    ln -s /tmp src/share/scratch
    ptpack -q src -o 2.tar.zst 2>/dev/null
    ptpack -q src -o delta.tar.zst --base 1.tar.zst 2>/dev/null
}

setup() {
    enter_test
    cp "$BATS_FILE_TMPDIR"/*.tar.zst .
    mkdir at
}

is_at() {
    [[ $(readlink at/env) == "env.generations/$1" && $(at/env/bin/hello) == "$PWD/at/env.generations/$1" ]]
}

# add_padded ENV PREFIX: a binary as conda installs it, with room for a prefix of 255 bytes.
add_padded() {
    { printf '\0%s/share' "$2" && head -c $((256 - ${#2})) /dev/zero && printf end; } >"$1/lib/padded"
    echo '{"files": ["lib/padded"]}' >"$1/conda-meta/padded-1-0.json"
}

# wheel NAME VERSION FILE...: as pip installs it into at/env.
wheel() {
    local info=at/env/$SITE/$1-$2.dist-info file
    mkdir "$info"
    for file in "${@:3}"; do
        mkdir -p "$(dirname "at/env/$SITE/$file")"
        rm -f "at/env/$SITE/$file"
        echo "# $1 $2" >"at/env/$SITE/$file"
        echo "$file,sha256=x,1" >>"$info/RECORD"
    done
}

@test "generations share what is unchanged, but for the project, from a delta or a full bundle" {
    ptunpack update - at/env <1.tar.zst
    is_at 1
    run -0 ptunpack update delta.tar.zst at/env/
    [[ $output == *"Updated $PWD/at/env to generation 2"*". $PWD/at/env/bin/activate"*'ptunpack rollback'* ]]
    run -0 ptunpack update delta.tar.zst at/env
    [[ $output == *'has this update already'* ]]
    ptunpack update 2.tar.zst at/env
    is_at 3
    cd at/env.generations
    [[ 1/share/hello.txt -ef 3/share/hello.txt && 2/share/version -ef 3/share/version ]]
    [[ ! 1/project/same.py -ef 2/project/same.py && ! 2/project/same.py -ef 3/project/same.py ]]
    [[ $(cat {1,2}/share/version) == $'1\n2' ]]
    ptunpack verify 1
    ptunpack verify ../env
}

@test "a file is linked only if its hash is right; a delta names all that it lacks" {
    ptunpack update -q 1.tar.zst at/env
    echo GREETINGS | dd of=at/env/share/hello.txt conv=notrunc status=none
    touch -r "$BATS_FILE_TMPDIR/src/share/hello.txt" at/env/share/hello.txt
    rm at/env/project/same.py
    before=$(fingerprint at)
    run -3 ptunpack update delta.tar.zst at/env
    [[ $output == *project/same.py*share/hello.txt*'full bundle'* && $(fingerprint at) == "$before" ]]
    run -0 ptunpack update -q 2.tar.zst at/env
    [[ $output == *"kept in $PWD/at/env.generations/1"*'edited: share/hello.txt'* ]]
    [[ $(cat at/env.generations/{1,2}/share/hello.txt) == $'GREETINGS\ngreetings' ]]

    run -3 ptunpack rollback at/env
    [[ $output == *'missing in the earlier generation: project/same.py'*'Add -f'* ]]
    is_at 2
    run -0 ptunpack rollback -f at/env
    [[ $output == *'edited in the earlier generation: share/hello.txt'* ]]
    is_at 1
}

@test "added files come along and follow the generation; rollback names those that stay" {
    ptunpack update -q 1.tar.zst at/env
    one=$PWD/at/env.generations/1 two=$PWD/at/env.generations/2
    printf '#!%s/bin/hello\n' "$one" >at/env/bin/by-generation
    printf '#!%s/bin/hello\n' "$PWD/at/env" >at/env/bin/by-env
    chmod 750 at/env/bin/by-*
    add_padded at/env "$one"
    cp at/env/lib/padded at/env/lib/unknown
    echo '# cmd: install padded' >>at/env/conda-meta/history
    wheel extra 1 extra/__init__.py
    mkdir -m 700 at/env/{empty,project/out} "at/env/$SITE/extra/__pycache__"
    echo code >"at/env/$SITE/extra/__pycache__/__init__.cpython-312.pyc"
    echo "$one" | tee at/env/job.log >at/env/project/out/result
    echo 7 >at/env/project/out/seed
    ln -s "$one/share" at/env/link
    mkfifo at/env/fifo
    touch at/env/.nfs{000000000123abcd00000001,-notes}
    chmod +x at/env/project/train.py

    run -0 ptunpack update delta.tar.zst at/env 8>>at/env/project/out/seed
    [[ $output == *$'so no longer: project/train.py\n'* ]]
    [[ $output == *"the rest goes to $one"*'being written: project/out/seed'* ]]
    [[ $output == *'cannot be rewritten safely: lib/unknown'*'edited: conda-meta/history'*'special'*': fifo'* ]]
    cd at/env
    [[ $(echo .nfs*) == .nfs-notes && $output != *interpreter* ]]
    [[ $(cat bin/by-*) == "#!$two/bin/hello"$'\n'"#!$two/bin/hello" && $(stat -c %a bin/by-env) == 750 ]]
    [[ $(tr -d '\0' <lib/padded) == "$two/shareend" && $(stat -c %s lib/padded) == 266 ]]
    [[ $(<job.log) == "$one" && $(<project/out/result) == "$two" && $(readlink link) == "$two/share" ]]
    [[ $(stat -c %a empty project/out) == $'700\n700' && ! project/out/seed -ef $one/project/out/seed ]]
    diff -r "$SITE/extra" "$one/$SITE/extra"
    [[ $SITE/extra/__init__.py -ef $one/$SITE/extra/__init__.py ]]

    echo 8 >project/out/seed
    echo new >share/new
    cd "$BATS_TEST_TMPDIR"
    run -0 ptunpack rollback at/env
    [[ $output == *"lacks 2 of your files, kept in $two"*project/out/seed*share/new* ]]
}

@test "what clashes stays behind with the rest of its package, and nothing passes through a symlink" {
    ptunpack update -q 1.tar.zst at/env
    wheel late 1 late/{__init__,old}.py ../../../bin/late
    wheel packed 9 packed/{__init__,newer}.py
    mkdir at/env/share/scratch
    echo mine >"at/env/share/scratch/mine.$$"
    run -0 ptunpack update 2.tar.zst at/env
    [[ $output == *"edited: $SITE/packed/__init__.py"*"clashes with the bundle: $SITE/late/__init__.py"* ]]
    [[ $output == *"clashes with the bundle: share/scratch/mine.$$"*'its package clashes with the bundle: bin/late'* ]]
    diff -r "$BATS_FILE_TMPDIR/src/$SITE" "at/env/$SITE"
    [[ ! -e at/env/bin/late && ! -e at/env/share/scratch/mine.$$ ]]
    [[ -f at/env.generations/1/$SITE/late/old.py ]]
}

@test "packages that were added for a Python that has gone stay behind" {
    ptunpack update -q 1.tar.zst at/env
    wheel extra 1 extra.py ../../../bin/extra
    small_env other
    ptpack -q other -o other.tar.zst
    run -0 ptunpack update other.tar.zst at/env
    [[ $output == *'another Python: bin/extra'* && ! -e at/env/lib/python3.12 && ! -e at/env/bin/extra ]]

    # What pip installed on the laptop keeps the folder there.
    mkdir -p "other/$SITE"
    touch "other/$SITE/orphan.py" other/bin/python3.12
    ptpack -qf other -o other.tar.zst
    ptunpack update -q other.tar.zst at/env
    wheel extra 1 extra.py ../../../bin/extra
    echo "#!$PWD/at/env/bin/python3.12 -u" >at/env/bin/mine
    mv other/bin/python3.1{2,3}
    ptpack -q update other.tar.zst
    run -0 ptunpack update other.update1.tar.zst at/env
    [[ $output == *'another Python: bin/extra'* && ! -e at/env/$SITE/extra.py ]]
    [[ $output == *'its interpreter has gone: bin/mine'* && -f at/env/bin/mine ]]
}

@test "a plain tree is converted under a running job, and can be rolled back to" {
    ptunpack -q 1.tar.zst at/env --map "/home/me/mpi=$PWD"
    echo data >at/data
    ln -s ../data at/env/data
    mkfifo go
    sh -c 'cd at/env; . bin/activate; echo started; read -r _ <"$0"; cat share/version; hello' "$PWD/go" >job.out 3>&- &
    until [[ -s job.out ]]; do sleep 0.05; done
    run -0 ptunpack update delta.tar.zst at/env
    echo >go
    wait $!
    [[ $output == *'was a plain tree'* && $output != *'was relocated for'* ]]
    [[ $(<job.out) == $'started\n1\n'"$PWD/at/env.generations/2" ]]
    is_at 2
    [[ $(readlink at/env/lib/mpi) == "$PWD/lib" && $(<at/env/data) == data ]]
    ptunpack rollback at/env
    is_at 1
    [[ $(<at/env/data) == data ]]
    run -4 ptunpack rollback at/env
    [[ $output == *'no earlier generation'* ]]
}

@test "generations follow a move of their parent, and refuse -f" {
    ptunpack update -q 1.tar.zst before/env
    add_padded before/env "$PWD/before/env.generations/1"
    ptunpack update -q delta.tar.zst before/env
    rmdir at
    mv before at
    ptunpack relocate at/env
    is_at 2
    [[ $(tr -d '\0' <at/env/lib/padded) == "$PWD/at/env.generations/2/shareend" ]]
    ptunpack verify at/env.generations/1
    ln -s "$PWD/at/env" alias
    ptunpack rollback alias
    is_at 1
    run -4 ptunpack -f 2.tar.zst at/env
    [[ $output == *'ptunpack update BUNDLE'* ]]
    run -2 ptunpack update 2.tar.zst at/env.generations/1
    is_at 1
}

@test "an empty folder becomes an env, and added folders keep their modes" {
    need bwrap
    mkdir at/env
    chmod 2750 at/env
    ptunpack update -q 1.tar.zst at/env
    [[ $(stat -c %a at/env.generations) == 2750 ]]
    mkdir at/env/results
    echo 1 | tee at/env/results/{open,closed}
    chmod 0 at/env/results/closed
    chmod 555 at/env/results
    run -0 as_user ptunpack update delta.tar.zst at/env
    [[ $output == *unreadable*results/closed* && $(stat -c %a at/env/results) == 2555 && -f at/env/results/open ]]
    chmod -R u+w at
}

@test "an env that was closed stays closed, and a file that others may write is not linked" {
    umask 022
    ptunpack update -q 1.tar.zst at/env
    echo secret >"at/env/$SITE/token"
    chmod 2710 at/env
    chmod 700 at/env/lib
    chmod 666 at/env/share/hello.txt
    ptunpack update -q delta.tar.zst at/env
    [[ $(stat -Lc %a at/env/{,lib,share,share/hello.txt} | xargs) == '2710 2700 2755 644' ]]
}

@test "what was closed in a shared env stays closed, until --share is given again" {
    umask 022
    ptpack -q "$BATS_FILE_TMPDIR/src" --share -o shared.tar.zst
    ptunpack update -q shared.tar.zst at/env
    echo secret >at/env/lib/token
    chmod 700 at/env{,/lib,.generations}
    ptunpack update -q shared.tar.zst at/env
    [[ $(stat -Lc %a at/env{,/lib,.generations} | xargs) == '700 700 700' ]]
    ptunpack update -q shared.tar.zst at/env --share
    [[ $(stat -Lc %a at/env{,/lib,.generations} | xargs) == '750 750 750' ]]
}

@test "an edit that the bundle has too is not named, and neither is conda's log by rollback" {
    ptunpack update -q 1.tar.zst at/env
    echo 2 >at/env/share/version
    run -0 ptunpack update -q 2.tar.zst at/env
    [[ -z $output ]]
    echo '# cmd: install' >>at/env/conda-meta/history
    run -0 ptunpack rollback at/env
    [[ $output != *history* ]]
}

@test "a symlink that was set by hand serves, and one that is gone or a prefix that ends is named" {
    ptunpack -q 1.tar.zst at/env -d /opt/env
    run -0 ptunpack update 2.tar.zst at/env
    [[ $output == *'was relocated for /opt/env'* ]]
    ln -sfn "$PWD/at/env.generations/2/" at/env
    run -2 ptunpack rollback at/env.generations/2
    [[ $output == *"name the env, $PWD/at/env" ]]
    ptunpack rollback at/env
    is_at 1
    rm at/env
    run -0 ptunpack update 2.tar.zst at/env
    [[ $output == *'no added files or maps come along'* ]]
    ptpack -q "$BATS_FILE_TMPDIR/src" --as other
    run -0 ptunpack update -q other.tar.zst at/env
    [[ $output == *'held src, and now holds other'* ]]
}

@test "--share and --touch last, and --touch leaves the earlier generation's times" {
    umask 077
    small_env private
    touch -d 2001-01-01 private/share/hello.txt
    ptpack -q private -o private.tar.zst
    ptunpack update -q private.tar.zst at/env
    ptunpack update -q private.tar.zst at/env --share --touch
    ptunpack update -q private.tar.zst at/env
    cd at/env.generations
    [[ $(stat -c %a . 3 3/share/hello.txt 1/share/hello.txt | xargs) == '750 750 640 600' ]]
    [[ $(date -r 1/share/hello.txt +%Y) == 2001 && $(date -r 3/share/hello.txt +%Y) != 2001 ]]
}

@test "--share lasts against the cluster's umask too, until the env is closed" {
    umask 077
    ptunpack update -q 1.tar.zst at/env --share
    ptunpack update -q delta.tar.zst at/env
    [[ $(stat -Lc %a at/env/{,share,share/version} | xargs) == '750 750 640' ]]
    chmod 700 at/env
    ptunpack update -q 1.tar.zst at/env
    [[ $(stat -Lc %a at/env) == 700 ]]
}

@test "a narrower umask than last time opens no file that was packed as private" {
    umask 022
    ptunpack update -q 1.tar.zst at/env
    small_env other
    install -m 600 /dev/null other/share/secret
    ptpack -q other -o other.tar.zst
    umask 077
    ptunpack update -q other.tar.zst at/env
    [[ $(stat -c %a at/env/share/{,secret} | xargs) == '750 600' ]]
}

@test "a refused update leaves nothing, and the env as it was" {
    head -c 2000 2.tar.zst >cut.tar.zst
    run -3 ptunpack update cut.tar.zst at/new/env
    run -2 ptunpack update delta.tar.zst at/env
    [[ -z $(ls -A at) && $output == *'no env here'* && $output != *--base* ]]
    echo mine >at/mine
    run -4 ptunpack update 1.tar.zst at
    [[ $output == *'is no env'* && ! -e at.generations ]]

    ptunpack -q 2.tar.zst at/env
    before=$(fingerprint at)
    run -3 ptunpack update delta.tar.zst at/env
    [[ $output == *'wrong base'* && $output != *'ptpack '* && $(fingerprint at) == "$before" ]]
    run -4 ptunpack rollback at/env
    rm at/env/.ptpack/files.jsonl
    run -3 ptunpack update 2.tar.zst at/env
    ptunpack update -f 2.tar.zst at/env
    is_at 2
}

@test "--trust holds for updates and rollbacks" {
    need openssl
    openssl genpkey -algorithm ed25519 -out key.pem
    openssl pkey -in key.pem -pubout -out key.pub
    ptpack -q "$BATS_FILE_TMPDIR/src" -o signed.tar.zst --base 1.tar.zst --sign key.pem
    ptunpack update -q 1.tar.zst at/env
    echo mine >at/env/mine
    run -3 ptunpack update - at/env --trust key.pub <2.tar.zst
    run -0 ptunpack update signed.tar.zst at/env --trust key.pub
    [[ $output == *'does not cover the added files'* ]]
    run -3 ptunpack rollback at/env --trust key.pub
    ptunpack update -q 2.tar.zst at/env
    echo 'in place' >>at/env/share/hello.txt
    run -3 ptunpack rollback at/env --trust key.pub
    [[ $output == *share/hello.txt*untrusted* ]]
    is_at 3
}

@test "two updates at once take turns" {
    ptunpack update -q 1.tar.zst at/env
    mkfifo slow
    exec ptunpack update -q - at/env <slow 3>&- &
    first=$!
    exec 7>slow
    until [[ -e at/env.generations/2.json ]]; do sleep 0.05; done
    exec ptunpack update -q 1.tar.zst at/env 3>&- 7>&- &
    cat delta.tar.zst >&7
    exec 7>&-
    wait "$first"
    wait $!
    is_at 3
    [[ $(cat at/env.generations/{2,3}/share/version) == $'2\n1' ]]
}

@test "where links are refused, files are copied" {
    need strace
    ptunpack update -q 1.tar.zst at/env
    echo mine >at/env/mine
    traced -e trace=linkat -e inject=linkat:error=EPERM ptunpack update delta.tar.zst at/env
    [[ $(stat -c %h at/env/{mine,share/hello.txt}) == $'1\n1' ]]
    ptunpack verify at/env
}

@test "a switch that NFS made but reports as failed stands" {
    need strace
    ptunpack update -q 1.tar.zst at/env
    next=$PWD/at/env.generations/next
    traced -P "$next" -e inject=rename:error=ENOENT:signal=STOP \
        "$STATIC_UNPACKER" update -q delta.tar.zst at/env 3>&- &
    eventually grep -qs 'stopped by SIGSTOP' trace
    mv -T "$next" at/env
    kill -CONT "$(awk '{ print $1; exit }' trace)"
    wait $!
    is_at 2
}

# faults FAULT CALLS STRACE-OPTION...: converts a plain tree, with the fault at each call in turn.
faults() {
    local fault=$1 calls=$2 call count
    shift 2
    "$STATIC_UNPACKER" -q 1.tar.zst at/env
    mkdir at/env/out
    echo "$PWD/at/env" >at/env/out/mine
    cp -a at pristine
    before=$(fingerprint at/env)
    for call in $calls; do
        for ((count = 1; ; count++)); do
            rm -r at
            cp -a pristine at
            run traced -e "trace=$call,renameat2" -e "inject=$call:$fault:when=$count" "$@" \
                "$STATIC_UNPACKER" update -qj1 delta.tar.zst at/env
            echo "$call number $count gave $status: $output"
            grep -qE " $call\(.*INJECTED|killed by" trace || break
            after_fault
        done
        ((count > 1))
    done
}

@test "a full quota at any step leaves a plain tree as it was" {
    need strace
    after_fault() {
        if ((status == 0)); then
            [[ $(<at/env/share/version) == 2 && -f at/env/out/mine ]]
        else
            [[ $status == 4 && $output == *quota* && $(ls -A at) == env && $(fingerprint at/env) == "$before" ]]
        fi
    }
    faults error=EDQUOT 'mkdir symlink rename write syncfs' -e inject=renameat2:error=EINVAL
}

@test "after a kill at any step, the next update finds a whole env" {
    need strace
    after_fault() {
        # Without an exchange, there is a moment at which the env has no name.
        [[ -L at/env || -L at/env.generations/next || $(fingerprint at/env) == "$before" ]]
        "$STATIC_UNPACKER" update -q delta.tar.zst at/env
        [[ $(<at/env/share/version) == 2 && $(<at/env/out/mine) == "$(realpath at/env)" ]]
        "$STATIC_UNPACKER" rollback -q at/env
        [[ $(<at/env/share/version) == 1 && $(at/env/bin/hello) == "$(realpath at/env)" ]]
    }
    faults signal=KILL 'symlink rename syncfs' -e inject=renameat2:error=EINVAL
}
