# Slurm on the cluster: its controller on login, and two CPUs on each of n1 and n2.
load cluster

start_slurm() {
    mkdir "$CLUSTER/etc/slurm"
    cat >"$CLUSTER/etc/slurm/slurm.conf" <<END
ClusterName=test
SlurmctldHost=login
AuthType=auth/none
CredType=cred/none
SlurmUser=root
MailProg=/bin/true
StateSaveLocation=/run
SlurmdSpoolDir=/run
SlurmctldPidFile=/run/slurmctld.pid
SlurmdPidFile=/run/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
JobCompType=jobcomp/filetxt
JobCompLoc=/tmp/jobs
NodeName=n[1-2] Sockets=1 CoresPerSocket=2 ThreadsPerCore=1
PartitionName=all Nodes=ALL Default=YES
END
    start_daemon login slurmctld -D
    wait_until grep -q 'Running as primary' "$CLUSTER/login.log"
    start_daemon n1 slurmd -D
    start_daemon n2 slurmd -D
    wait_until nodes_are_idle
}

nodes_are_idle() {
    [[ $(on_login 'sinfo --noheader --states idle --format %D') == 2 ]]
}

# submit [SBATCH OPTION]...: queues ./job.sh, and sets $job.
submit() {
    job=$(on_login "sbatch --parsable ${*@Q} job.sh")
}

# Waits for $job, prints its output, and gives its exit status.
# `sbatch --wait` would look only after 2, 10 and 42 seconds.
finish() {
    local record
    wait_until grep -q "^JobId=$job " "$CLUSTER/tmp/login/jobs" || return
    record=$(grep "^JobId=$job " "$CLUSTER/tmp/login/jobs")
    cat "slurm-$job.out"
    [[ $record =~ \ ExitCode=([0-9]+):([0-9]+) ]] || return
    return $((BASH_REMATCH[2] ? 128 + BASH_REMATCH[2] : BASH_REMATCH[1]))
}

# run_job [SBATCH OPTION]...
run_job() {
    submit "$@" && finish
}

# pack_myenv [PTPACK OPTION]...: the guide's first line.
pack_myenv() {
    local lines
    lines=$(block 'scp myenv.tar.zst') && on_laptop "$(typed_at laptop <<<"$lines" | head -n1) $*"
}

# Into /project/me/myenv.
unpack_myenv() {
    local lines
    lines=$(block 'scp myenv.tar.zst') && on_login "$(typed_at login <<<"$lines")"
}

empty_the_nodes() {
    rm -rf "$CLUSTER"/tmp/n[12]/*
}

# ranks_printed PATTERN: in $output, each node's name starts two equal lines that end so.
ranks_printed() {
    local expected="2 n1 $1 2 n2 $1"
    # shellcheck disable=SC2053,SC2154
    [[ $(grep '^n[12] ' <<<"$output" | sort | uniq -c | xargs) == $expected ]]
}
