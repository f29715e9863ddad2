#!/usr/bin/env bats
load slurm

setup_file() {
    make_cluster "$(torch_env)"
    start_slurm
    pack_myenv --allow onednn
}

@test "torch.distributed sums over two nodes, each with its own tree" {
    cp "$FIXTURES/jobs/torch_sum.py" train.py
    block 'torchrun --nnodes' >job.sh
    run -0 run_job
    ranks_printed "/tmp/ptpack-$USER_ID/* 10"
}

# measure NAME PATH COMMAND [LAUNCHER]: reports the calls on files whose path starts so, and sets
# $calls and $bytes. strace -y names the file behind each descriptor.
measure() {
    on_login "rm -rf /tmp/trace; mkdir /tmp/trace
        ${4-} strace -ff -qq -y -s0 -e trace=%file,%desc -o /tmp/trace/process $3"
    cat "$CLUSTER"/tmp/login/trace/* | grep -E "[\"<]$2" >calls
    calls=$(wc -l <calls)
    bytes=$(awk '/^(read|pread64)\(/ { sum += $NF } END { printf "%.0f", sum }' calls)
    echo "# $1: $calls calls, $bytes bytes read;" \
        "$(cut -d'(' -f1 calls | sort | uniq -c | sort -rn | xargs)" >&3
}

@test "what a start asks of the shared file system" {
    local bundle='(/home/me/|\./)?(myenv|torch)\.tar\.zst' size
    size=$(stat -Lc %s myenv.tar.zst)
    echo "# bundle: $size bytes; ptunpack: $(stat -c %s ptunpack) bytes" >&3
    empty_the_nodes

    measure 'run, first rank' "$bundle" './ptunpack run myenv.tar.zst -- true'
    ((bytes >= size && bytes < size * 101 / 100))
    measure 'run, later rank' "$bundle" './ptunpack run myenv.tar.zst -- true'
    ((bytes < 4096))
    rm -r "$CLUSTER"/tmp/login/ptpack-*

    measure sbcast "$bundle" 'sbcast myenv.tar.zst /tmp/copy' 'salloc --quiet --nodes=2'
    ((bytes <= size))
    cmp myenv.tar.zst "$CLUSTER/tmp/n2/copy"

    unpack_myenv
    cp "$FIXTURES/jobs/import_torch.py" .
    # The first import may write bytecode.
    on_login '/project/me/myenv/bin/python import_torch.py'
    measure 'shared tree, each rank' /project/me/myenv '/project/me/myenv/bin/python import_torch.py' >mapped
    echo "# and $(<mapped) bytes of its libraries paged in" >&3
    ((calls > 1000))
}
