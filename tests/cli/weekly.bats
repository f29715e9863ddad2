#!/usr/bin/env bats
# The weekly loop: ptpack update on the laptop, ptunpack update on the cluster.
# shellcheck disable=SC2016 # scripts for other shells
load ../helpers/common
load ../helpers/format1
stub_unpacker

# change WEEK: each week's is of another kind.
change() {
    echo "$1" >src/share/week
    case $1 in
    1) seq 5000 >src/lib/table-1.0 ;;
    2) echo 5001 >>src/lib/table-1.0 ;;
    3) mv src/lib/table-1.0 src/lib/table-1.1 && echo 5002 >>src/lib/table-1.1 ;;
    4) seq -f "$PWD/src/%g" 500 >src/share/paths ;;
    5) echo "$PWD/src/bin" >>src/share/paths ;;
    6) ln -s "$PWD/src/lib" src/share/link && ln src/lib/table-1.1 src/lib/twin ;;
    7) chmod +x src/lib/table-1.1 ;;
    8) rm src/share/link && mkdir src/share/link && echo inside >src/share/link/file ;;
    9) rm src/lib/twin && echo 'print(9)' >>src/project/train.py ;;
    10) rm -r src/share/link && echo file >src/share/link ;;
    esac
}

# equals_fresh_unpack ENV: every name, type, mode and byte, but for what describes the bundle.
equals_fresh_unpack() {
    ptpack -q src -o full.tar.zst
    ptunpack -q full.tar.zst fresh -d "$(realpath "$1")"
    cp -a "$1/" copy
    rm {fresh,copy}/.ptpack/{header.json,manifest.json,trailer}
    diff -r --no-dereference fresh copy
    [[ $(fingerprint fresh) == "$(fingerprint copy)" ]]
}

@test "ten updates in a row, with jobs across one and a rollback after another, equal a fresh unpack" {
    small_env src
    mkdir src/project
    seq -f 'print(%g)' 500 >src/project/train.py
    ptpack -q src -o 0.tar.zst
    ptunpack update -q 0.tar.zst env
    mkfifo started go
    job='exec 8<go; echo >started; read -r _ <&8; hello; cat "$PTPACK_ACTIVE/share/week"'
    for week in {1..10}; do
        change "$week"
        ptpack update -q "$((week - 1)).tar.zst" -o "$week.tar.zst"
        case $week in
        3) sh -c ". env/bin/activate; $job" >3.out 3>&- & ;;
        5) exec ptunpack run env -- sh -c "$job" >5.out 3>&- & ;;
        esac
        if ((week == 3 || week == 5)); then
            exec 7>go
            read -r _ <started
        fi
        ptunpack update -q "$week.tar.zst" env
        [[ $(<env/share/week) == "$week" ]]
        if ((week == 3 || week == 5)); then
            echo >&7
            exec 7>&-
            wait $!
            [[ $(<"$week.out") == "$PWD/env.generations/$week"$'\n'"$((week - 1))" ]]
        fi
        # The next delta builds on the generation that is left here.
        if ((week == 7)); then
            ptunpack rollback -q env
            [[ $(<env/share/week) == 6 && ! -x env/lib/table-1.1 ]]
        fi
    done
    [[ $(readlink env) == env.generations/11 && env/share/hello.txt -ef env.generations/1/share/hello.txt ]]
    equals_fresh_unpack env
    for week in 9 8 6; do
        ptunpack rollback -q env
        [[ $(<env/share/week) == "$week" ]]
    done
}

@test "a bundle and a tree of format 1 start a chain" {
    need python3 zstd
    frozen_tree packed /home/me/env /home/me/mpi
    "$HELPERS/forge.py" packed 0.tar.zst
    ptunpack -q 0.tar.zst env --map "/home/me/mpi=$PWD"
    echo mine >env/share/mine
    small_env src
    cp packed/share/hello.txt src/share/kept.txt
    ln -s /home/me/mpi/lib src/lib/mpi
    for week in 1 2; do
        change "$week"
        ptpack update -q "$((week - 1)).tar.zst" -p src -o "$week.tar.zst"
        ptunpack info "$week.tar.zst" | grep 'Delta of'
        ptunpack update -q "$week.tar.zst" env
    done
    diff -r --exclude mine src/share env/share
    [[ $(<env/share/mine) == mine && $(readlink env/lib/mpi) == "$PWD/lib" ]]
    ptunpack rollback -q env
    ptunpack rollback -q env
    frozen_tree expected "$PWD/env.generations/1" "$PWD"
    diff -r --no-dereference --exclude .ptpack --exclude mine expected env/
}
