#!/usr/bin/env bats
# shellcheck disable=SC2154 # submit sets $job
load slurm

setup_file() {
    make_cluster "$(python_env)"
    start_slurm
    pack_myenv "${WITHOUT_BULK[@]@Q}"
    unpack_myenv
}

setup() {
    cd "$CLUSTER/home" || return
    cp "$FIXTURES/jobs/where.py" train.py
}

trees() {
    stat -c '%n %i' "$CLUSTER"/tmp/n[12]/ptpack-*/*/bin
}

@test "a job activates a shared tree" {
    block 'srun --export=ALL python' >job.sh
    run -0 run_job
    ranks_printed /project/me/myenv
    run -0 run_job --export=NONE
    ranks_printed /project/me/myenv
}

@test "srun ptunpack run unpacks once on each node, and a later job without an environment reuses that" {
    empty_the_nodes
    block 'srun ./ptunpack run myenv.tar.zst -- python' >job.sh
    run -0 run_job
    ranks_printed "/tmp/ptpack-$USER_ID/*"
    before=$(trees)
    [[ $(wc -l <<<"$before") == 2 ]]

    run -0 run_job --export=NONE
    ranks_printed "/tmp/ptpack-$USER_ID/*"
    [[ $(trees) == "$before" ]]
}

@test "the job's exit status is the command's" {
    block 'srun ./ptunpack run myenv.tar.zst -- python' >job.sh
    echo 'raise SystemExit(42)' >train.py
    run -42 run_job
}

all_ranks_wait() {
    [[ $(grep -cs waiting "slurm-$job.out") == 4 ]]
}

@test "scancel's signal reaches the command of each rank" {
    block 'srun ./ptunpack run myenv.tar.zst -- python' >job.sh
    cp "$FIXTURES/jobs/signalled.py" train.py
    submit
    wait_until all_ranks_wait
    on_login "scancel --signal=USR1 $job"
    run -0 finish
    [[ $(grep -c 'got SIGUSR1' <<<"$output") == 4 ]]
}

@test "sbcast carries the bundle to the nodes, and the job leaves only the cache there" {
    empty_the_nodes
    block 'sbcast' >job.sh
    run -0 run_job
    ranks_printed "/tmp/ptpack-$USER_ID/*"
    [[ $(ls -A "$CLUSTER/tmp/n2") == "ptpack-$USER_ID" ]]
}

@test "each command has the binding that srun gave its rank, whichever rank unpacked" {
    empty_the_nodes
    show="sh -c 'echo \$SLURM_PROCID \$(grep Cpus_allowed_list /proc/self/status)'"
    srun='srun --nodes=2 --ntasks-per-node=2 --cpu-bind=cores'
    expected=$(on_login "$srun $show" | sort)
    [[ $(cut -d' ' -f3 <<<"$expected" | sort -u | wc -l) == 2 ]]
    run -0 --separate-stderr on_login "$srun ./ptunpack run myenv.tar.zst -- $show"
    [[ $(sort <<<"$output") == "$expected" ]]
}

@test "clean spares the trees of a running job, and removes them once it has ended" {
    block 'srun ./ptunpack run myenv.tar.zst -- python' >job.sh
    cp "$FIXTURES/jobs/signalled.py" train.py
    clean="$(span 'ptunpack clean') --older-than 0"
    submit
    wait_until all_ranks_wait
    before=$(trees)
    on_login "SLURM_JOB_ID=$job SLURM_OVERLAP=1 SLURM_NNODES=2 $clean"
    [[ $(trees) == "$before" ]]

    on_login "scancel --signal=USR1 $job"
    finish
    # Two ranks on each node clean at once, as in the guide's job.
    { grep '^#' job.sh && echo "$clean"; } >clean.sh && mv clean.sh job.sh
    run -0 run_job
    [[ -z $(find "$CLUSTER"/tmp/n[12] -name bin) ]]
}
