#!/usr/bin/env bats
load cluster

openssh=$(openssh_env)
SITE_MOUNTS+=(--dir "$openssh" --ro-bind "$openssh" "$openssh")

start_sshd() {
    local keys=$CLUSTER/site/ssh
    mkdir "$keys"
    ssh-keygen -q -t ed25519 -N '' -f "$keys/host"
    ssh-keygen -q -t ed25519 -N '' -f "$CLUSTER/laptop/key"
    cp "$CLUSTER/laptop/key.pub" "$keys/authorized"
    cat >"$keys/config" <<END
ListenAddress ${ADDRESSES[login]}:2222
HostKey /opt/site/ssh/host
AuthorizedKeysFile /opt/site/ssh/authorized
StrictModes no
PidFile none
Subsystem sftp internal-sftp
END
    chown -R "$USER_ID" "$keys"
    start_daemon login "${AS_USER[@]}" "$openssh/bin/sshd" -D -e -f /opt/site/ssh/config
    wait_until grep -qs 'Server listening' "$CLUSTER/login.log"
}

# ssh takes its settings from the account's real home, whatever HOME is.
configure_clients() {
    local laptop=$CLUSTER/laptop program
    echo "cluster $(cat "$CLUSTER/site/ssh/host.pub")" >"$laptop/known_hosts"
    cat >"$laptop/ssh_config" <<END
Host cluster
    HostName ${ADDRESSES[login]}
    Port 2222
    User me
    HostKeyAlias cluster
    IdentityFile "$laptop/key"
    IdentityAgent none
    UserKnownHostsFile "$laptop/known_hosts"
    BatchMode yes
END
    mkdir "$laptop/bin"
    for program in ssh scp; do
        printf '#!/bin/bash\nexec %q -F %q "$@"\n' "$(type -P "$program")" "$laptop/ssh_config" \
            >"$laptop/bin/$program"
        chmod +x "$laptop/bin/$program"
    done
    PATH=$laptop/bin:$PATH
}

setup_file() {
    make_cluster "$(python_env)"
    start_sshd
    configure_clients
    # Here nothing reaches the cluster but through ssh.
    mv myenv.tar.zst "$CLUSTER/laptop"
}

setup() {
    cd "$CLUSTER/laptop" || return
    rm -rf "$CLUSTER/home/DEST"
}

SHOW_PREFIX='python -c "import sys; print(sys.prefix)"'

@test "pack, copy, unpack, activate" {
    run -0 follow 'scp myenv.tar.zst' "$SHOW_PREFIX"
    [[ ${lines[-1]} == /project/me/myenv ]]
}

@test "a bundle goes through a pipe" {
    on_laptop "scp ${STATIC_UNPACKER@Q} cluster:ptunpack; $(span '| ssh cluster')"
    run -0 on_login ". DEST/bin/activate; $SHOW_PREFIX"
    [[ $output == /home/me/DEST ]]
}

@test "a .run file needs nothing beside it" {
    rm -f "$CLUSTER/home/ptunpack"
    on_laptop "$(span '-o myenv.run'); scp myenv.run cluster:"
    on_login "$(span './myenv.run')"
    run -0 on_login ". DEST/bin/activate; $SHOW_PREFIX"
    [[ $output == /home/me/DEST ]]
}

@test "diff and the SBOM describe a bundle" {
    mkdir described && cd described
    small_env env
    ptpack -q env -o old.tar.zst
    echo changed >env/share/new.txt
    ptpack -q env -o new.tar.zst
    run -0 on_laptop "$(span 'ptpack diff')"
    [[ $output == *share/new.txt* ]]
    cp new.tar.zst myenv.tar.zst
    on_laptop "$(span '--sbom')" | jq -e 'any(.components[]; .name == "hello")'
}
