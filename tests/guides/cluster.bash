# A laptop, and a cluster with the hosts login, n1 and n2.
#
# Each host has an address and a /tmp of its own. They share /home/me, /project/me and /opt/site,
# and see nothing of this machine but /usr, so the laptop's envs are out of their reach. Commands
# run there as the ordinary user `me`.
load ../helpers/common
load envs
load lines

CLUSTER=$BATS_FILE_TMPDIR/cluster
USER_ID=1000
AS_USER=(setpriv --reuid "$USER_ID" --regid "$USER_ID" --clear-groups)
SITE_PATH=/opt/site/bin:/usr/bin:/bin
declare -gA ADDRESSES=([login]=192.0.2.1 [n1]=192.0.2.11 [n2]=192.0.2.12)
# More of bubblewrap's options, for what a site has installed.
SITE_MOUNTS=()

# The laptop works in the folder that is the user's home on the cluster, which spares the copying.
setup() {
    cd "$CLUSTER/home" || return
}

# The laptop's myenv is a link to an env that tests share, and a bundle gets the real folder's name.
expect_bundle_here() {
    ln -s "$(basename "$(readlink "$CLUSTER/laptop/.conda/envs/myenv")").tar.zst" myenv.tar.zst
}

make_network() {
    local host
    mount -t tmpfs tmpfs /run
    ip link set lo up
    ip link add name switch up type bridge
    for host in "${!ADDRESSES[@]}"; do
        ip netns add "$host"
        ip link add name "to-$host" up master switch type veth peer name eth0 netns "$host"
        ip -netns "$host" -batch - <<END
address add ${ADDRESSES[$host]}/24 dev eth0
link set eth0 up
link set lo up
END
    done
    ip address add 192.0.2.100/24 dev switch
}

make_etc() {
    local etc=$CLUSTER/etc host
    cp -a /etc/{alternatives,ld.so.cache,login.defs,os-release,pam.d,security} "$etc"
    printf '%s\n' root:x:0:0::/:/bin/sh "me:x:$USER_ID:$USER_ID::/home/me:/bin/bash" >"$etc/passwd"
    printf '%s\n' root:x:0: "me:x:$USER_ID:" >"$etc/group"
    printf '%s\n' 'root:*:::::::' 'me:*:::::::' >"$etc/shadow"
    printf '%s: files\n' passwd group shadow hosts >"$etc/nsswitch.conf"
    echo "export PATH=$SITE_PATH" >"$etc/profile"
    touch "$etc"/{localtime,resolv.conf}
    echo 127.0.0.1 localhost >"$etc/hosts"
    for host in "${!ADDRESSES[@]}"; do
        echo "${ADDRESSES[$host]} $host" >>"$etc/hosts"
    done
}

# make_cluster ENV: for setup_file. The laptop knows ENV as myenv.
make_cluster() {
    if [[ ! ${GUIDES_ISOLATED-} ]]; then
        echo "Run this through tests/engines, which gives it namespaces of its own." >&2
        return 1
    fi
    umask 022
    mkdir -p "$CLUSTER"/{etc,home,project,site/bin,tmp,laptop/.conda/envs}
    mkdir -m 1777 "$CLUSTER"/tmp/{login,n1,n2}
    chown "$USER_ID:$USER_ID" "$CLUSTER"/{home,project}
    ln -s "$1" "$CLUSTER/laptop/.conda/envs/myenv"
    make_network
    make_etc
    cd "$CLUSTER/home" && expect_bundle_here
}

# on_laptop COMMANDS
on_laptop() {
    HOME=$CLUSTER/laptop watched bash -eo pipefail -c "$1"
}

# as_root_on HOST COMMAND...
as_root_on() {
    local host=$1 processes=(--unshare-pid --proc /proc)
    shift
    # A node sees only its own processes. Apptainer, on login, needs a /proc with nothing covered.
    [[ $host != login ]] || processes=(--bind /proc /proc)
    nsenter --net="/run/netns/$host" env -i PATH="$SITE_PATH:/usr/sbin" \
        bwrap --unshare-uts --hostname "$host" --dev /dev --chmod 1777 /dev/shm \
        "${processes[@]}" --ro-bind /sys /sys --ro-bind /usr /usr --ro-bind "$CLUSTER/etc" /etc \
        --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 \
        --dir /home --dir /project --dir /opt --dir /run --dir /var --symlink /tmp /var/tmp \
        --bind "$CLUSTER/home" /home/me --bind "$CLUSTER/project" /project/me \
        --bind "$CLUSTER/site" /opt/site --bind "$CLUSTER/tmp/$host" /tmp \
        "${SITE_MOUNTS[@]}" --chdir /home/me -- "$@"
}

# on_login COMMANDS: `exit` keeps the shell as the parent of the last one. Apptainer enters its
# parent's mount namespace, and bubblewrap's is not the host's.
on_login() {
    as_root_on login "${AS_USER[@]}" env HOME=/home/me USER=me PATH="$SITE_PATH" \
        bash -eo pipefail -c "$1"$'\nexit'
}

# start_daemon HOST COMMAND...: bats would wait for one that kept its descriptors.
start_daemon() {
    (
        for fd in /proc/"$BASHPID"/fd/*; do
            fd=${fd##*/}
            ((fd <= 2)) || exec {fd}>&-
        done
        as_root_on "$@"
    ) </dev/null >>"$CLUSTER/$1.log" 2>&1 &
    disown
}

# wait_until COMMAND...: for two minutes at most.
wait_until() {
    local deadline=$((SECONDS + 120))
    until "$@"; do
        if ((SECONDS > deadline)); then
            echo "gave up waiting for: $*"
            tail -n 20 "$CLUSTER"/*.log
            return 1
        fi
        sleep 0.1
    done
}
