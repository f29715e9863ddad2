#!/usr/bin/env bats
load cluster

# Apptainer is not set-uid here, so it mounts images through FUSE in a user namespace.
apptainer=$(apptainer_env)
SITE_MOUNTS+=(--dir "$apptainer" --ro-bind "$apptainer" "$apptainer"
    --dev-bind "$CLUSTER/fuse" /dev/fuse)
SITE_PATH+=:$apptainer/bin

setup_file() {
    make_cluster "$(python_env)"
    mknod -m 666 "$CLUSTER/fuse" c 10 229
    cp -a "$("$HELPERS/node" 2.28 --root)" base
    on_login 'apptainer build base.sif base'
}

@test "the SquashFS image runs in a container of glibc 2.28" {
    cp "$FIXTURES/jobs/where.py" train.py
    echo 'assert os.confstr("CS_GNU_LIBC_VERSION") == "glibc 2.28"' >>train.py
    run -0 follow 'apptainer exec'
    [[ ${lines[-1]} == 'login /opt/myenv' ]]
}

@test "a sandbox is a target" {
    on_login "$(GUIDE=$SOURCE/doc/targets.md span 'apptainer build' | sed s/image.sif/base.sif/)"
    run -0 on_laptop 'ptpack check -n myenv --target ./ROOT'
    [[ $output == *'can run on'*'glibc 2.28'* ]]
}
