#!/usr/bin/env bats
load slurm

setup_file() {
    make_cluster "$(mpi_env)"
    start_slurm
    pack_myenv --target el8
    cp "$FIXTURES/jobs/mpi_sum.py" train.py
}

@test "the env's own mpirun sums over two nodes" {
    empty_the_nodes
    block '-- mpirun python' >job.sh
    run -0 run_job
    ranks_printed "/tmp/ptpack-$USER_ID/* 10"
}

@test "under a shared mpirun, ranks unpack on their nodes and use that tree's library" {
    empty_the_nodes
    unpack_myenv
    block 'srun --export=ALL python' | grep -v ^srun >job.sh
    span 'mpirun ./ptunpack run' >>job.sh
    run -0 run_job
    ranks_printed "/tmp/ptpack-$USER_ID/* 10"
}
