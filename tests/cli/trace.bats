#!/usr/bin/env bats
# shellcheck disable=SC2016 # the scripts in single quotes are for other shells
load ../helpers/common

PYTHON=(/usr/bin/python3 -BIS)

setup() {
    enter_test
    small_env env
    HERE=$(pwd -P)
}

# holds FILTER: of env.trace.json, in which $here is the test's folder.
holds() {
    jq -e --arg here "$HERE" "$1" env.trace.json >/dev/null || { cat env.trace.json && false; }
}

# ours LIST: the list's paths within the test's folder, on one line.
ours() {
    jq -r --arg here "$HERE/" "[.$1[] | .path? // . | select(startswith(\$here)) | ltrimstr(\$here)]
        | sort | join(\" \")" env.trace.json
}

# contacts CODE: the kinds and addresses that the Python code contacts, in namespaces where
# 192.0.2.7 is another machine and 198.51.100.1 is this one. Nothing leads out of them.
contacts() {
    echo 'nameserver 127.0.0.53' >resolv.conf
    unshare --map-root-user --net --mount sh -ec '
        ip link set lo up
        ip address add 198.51.100.1/32 dev lo
        ip route add local 192.0.2.0/24 dev lo
        mount --bind resolv.conf /etc/resolv.conf
        mount -t tmpfs tmpfs /run
        exec "$@"' sh "${PYTHON[@]}" "$FIXTURES/trace/listen.py" \
        ptpack trace -q env -- "${PYTHON[@]}" -c "from socket import *; $1" &&
        jq -r '[.contacts[] | "\(.kind) \(.address)"] | join(", ")' env.trace.json
}

@test "the command has the env activated, its own input, output and status, and the env is unchanged" {
    mkdir -p env/etc/conda/{activate.d,env_vars.d}
    echo 'export HOOKED=$(cat "$CONDA_PREFIX/share/hello.txt")' >env/etc/conda/activate.d/hook.sh
    echo '{"PACKAGED": "one"}' >env/etc/conda/env_vars.d/hello.json
    echo '{"env_vars": {"STORED": "two"}}' >env/conda-meta/state
    before=$(fingerprint env)
    mkdir temp
    TMPDIR=temp run -7 --separate-stderr ptpack trace env -- sh -c \
        'read -r line; echo "$line $HOOKED $PACKAGED $STORED $1 $(hello)"; exit 7' sh 'a $word' <<<input
    [[ $output == "input greetings one two a \$word $HERE/env" ]]
    holds '.status == 7 and .env == "\($here)/env" and .folder == $here and (.cut_short or .used_gpu | not)'
    holds '[.programs[].path | select(endswith("/cat"))] == []'
    run ! grep -E 'greetings|word|STORED|input' env.trace.json
    [[ $(fingerprint env) == "$before" && -z $(ls -A temp) ]]
    [[ $(ptpack trace -q --no-hooks -p env -- sh -c 'echo "${HOOKED-none} $STORED"') == 'none two' ]]
}

@test "a venv's edited script and an unpacked tree's variables are activated too" {
    /usr/bin/python3 -m venv --without-pip venv
    echo 'export ADDED=yes' >>venv/bin/activate
    [[ $(ptpack trace -q venv -- sh -c 'echo "$ADDED $VIRTUAL_ENV $(command -v python)"') == \
        "yes $HERE/venv $HERE/venv/bin/python" ]]
    tiny_unpacker
    ptpack -q env --env 'DATA={prefix}/share'
    ptunpack -q env.tar.zst tree
    [[ $(ptpack trace -q tree -- sh -c 'echo "$DATA"') == "$HERE/tree/share" ]]
}

@test "files that were read are told from those that the run made, in every thread" {
    mkdir -p data/inner deep
    touch data/{by-fd,in-thread,updated,appended,replaced,moved} data/$'\xff\n'
    ln -s ../data/inner deep/link
    ln -s data/in-thread alias
    ptpack trace -q env -- "${PYTHON[@]}" -c 'import os, threading
os.open("by-fd", os.O_RDONLY, dir_fd=os.open("data", os.O_RDONLY))
threading.Thread(target=open, args=[os.path.abspath("alias")]).start()
os.listdir("deep/link")
open("deep/link/../updated", "r+")
os.chdir("data")
open("appended", "a")
open("replaced", "w"), open("replaced")
os.mkdir("draft"), open("draft/part", "a"), os.rename("draft", "final"), open("final/part")
os.listdir("final")
os.rename("moved", "arrived"), open("arrived")'
    [[ $(ours read) == 'alias data/by-fd data/moved data/updated' ]]
    holds 'any(.read[]; . == {path: "\($here)/alias", real: "\($here)/data/in-thread"})'
    [[ $(ours listed) == deep/link ]]
    [[ $(ours written) == "$(echo data/{appended,arrived,draft,draft/part,final,replaced,updated})" ]]
    ptpack trace -q env -- cat data/$'\xff\n'
    [[ $(jq -a . env.trace.json) == *'data/\uefff\n"'* ]]
}

@test "a library counts once it is mapped, with its program and the way it was asked for" {
    mkdir outside
    cc "$FIXTURES/loader/opener.c" -o env/bin/opener -ldl
    cc -shared -fPIC -DNAME='"f"' "$FIXTURES/loader/define.c" -o outside/libread.so
    for name in first second.1 given; do cp outside/libread.so "outside/lib$name.so"; done
    ln -s libsecond.1.so outside/libsecond.so
    LD_LIBRARY_PATH=$HERE/outside ptpack trace -q env -- sh -c \
        'cat outside/libread.so >/dev/null; opener libfirst.so libsecond.so libm.so.6 outside/libgiven.so'
    holds '[.libraries[] | select(.path | startswith($here) or endswith("/libm.so.6"))
            | select(.program == "\($here)/env/bin/opener") | [(.path | sub(".*/"; "")), .by_name]]
        == [["libfirst.so", true], ["libsecond.so", true], ["libm.so.6", true], ["libgiven.so", false]]'
    holds 'any(.libraries[]; .real == "\($here)/outside/libsecond.1.so")'
    [[ $(ours libraries) != *libread* && $(ours read) == *libread* ]]
}

@test "programs and interpreters are noted, also after the command has ended or been stopped" {
    printf '#!%s\n' "$HERE/env/bin/hello" >nested
    echo 'cat plain-input' >plain
    chmod +x nested plain
    touch late continued plain-input
    ptpack trace -q env -- sh -c './nested; ./absent
        sh -c "kill -STOP \$\$; cat continued" &
        until grep -q "^State:.[tT]" /proc/$!/status && sleep 0.1; do :; done
        until ! kill -CONT $!; do sleep 0.05; done 2>/dev/null
        (while kill -0 $$; do sleep 0.05; done; cat late) 2>/dev/null &'
    holds '[.programs[1:4][] | [(.path | ltrimstr($here)), .interpreter]]
        == [["/nested", false], ["/env/bin/hello", true], ["/bin/sh", true]]'
    [[ $(ours read) == 'continued env/bin/hello late' ]]
    ptpack trace -q env -- ./plain
    [[ $(ours read) == 'plain plain-input' ]]
    ptpack trace -q env -- "${PYTHON[@]}" -c 'import os, threading
threading.Thread(target=os.execv, args=["nested", ["nested"]]).start(); threading.Event().wait()'
    [[ $(ours programs) == 'env/bin/hello nested' ]]
}

# signaller FIXTURE ARGUMENT...: trace would not pass on a signal that the suite was started ignoring.
signaller() {
    timeout -s KILL 60 env --default-signal "${PYTHON[@]}" "$FIXTURES/trace/$1" "${@:2}"
}

# job interrupt|terminate|stop CODE: does that to traced Python code, and prints its status.
job() {
    signaller job.py "$1" ptpack trace -q env -- "${PYTHON[@]}" -c "$2"
}

@test "Ctrl-C and kill keep what was seen, and Ctrl-Z stops the job" {
    touch early
    # Python's own handler misses a SIGINT that comes just before the read.
    code='import signal, sys; signal.signal(signal.SIGINT, signal.SIG_DFL)
open("early"); print(flush=True); sys.stdin.read()'
    [[ $(job interrupt "$code") == -2 && $(ours read) == early ]]
    holds '.cut_short and .status == 130'
    [[ $(job terminate "$code") == -15 && $(ours read) == early ]]
    holds '.cut_short and .status == 143'
    [[ $(job stop "$code") == 0 ]]
    holds '.cut_short | not'
}

@test "the job stops also if its command takes the signal late" {
    code='import signal, sys, time
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTSTP]); print(flush=True)
while not signal.sigpending(): time.sleep(0.01)
time.sleep(0.3)
signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTSTP]); sys.stdin.read()'
    [[ $(job stop "$code") == 0 ]]
}

@test "stored variables are set also from files that are symlinks" {
    mkdir -p env/etc/conda/env_vars.d
    echo '{"RELATIVE": "1"}' >env/share/relative.json
    echo '{"ABSOLUTE": "2"}' >env/share/absolute.json
    echo '{"OUTSIDE": "3"}' >outside.json
    ln -s ../../../share/relative.json "$HERE"/{env/share/absolute,outside,absent}.json env/etc/conda/env_vars.d/
    [[ $(ptpack trace -q env -- sh -c 'echo "$RELATIVE $ABSOLUTE $OUTSIDE"') == '1 2 3' ]]
}

@test "a connection beyond this machine is noted, and one to loopback or an own address is not" {
    need ip unshare
    run -0 contacts '
for host in "127.0.0.1", "localhost", "198.51.100.1", "192.0.2.7":
    create_connection((host, 8000)).close()
socket(type=SOCK_DGRAM).sendto(b"", ("192.0.2.8", 9))
socket(type=SOCK_DGRAM).sendmsg([b""], [], 0, ("192.0.2.9", 9))
socket(type=SOCK_DGRAM).sendto(b"", ("127.0.0.1", 9))
socket().connect_ex(("203.0.113.1", 443))
import pwd; pwd.getpwuid(0)'
    [[ $output == 'connection 192.0.2.7:8000, connection 192.0.2.8:9, connection 192.0.2.9:9, connection 203.0.113.1:443' ]]
}

@test "resolvers and a proxy count on loopback, and the proxy's password is not kept" {
    need ip unshare
    https_proxy=http://me:hunter2@localhost:3128/ run -0 contacts '
create_connection(("127.0.0.1", 8000)).close()
create_connection(("127.0.0.1", 3128)).close()
try: getaddrinfo("models.invalid", 443)
except gaierror: pass
resolved = socket(AF_UNIX)
resolved.connect("/run/systemd/resolve/io.systemd.Resolve")
resolved.send(b"""{"method":"io.systemd.Resolve.ResolveHostname","parameters":{"name":"a.invalid"}}\0""")'
    [[ $output == 'proxy 127.0.0.1:3128, lookup /var/run/nscd/socket, lookup 127.0.0.53:53, lookup /run/systemd/resolve/io.systemd.Resolve' ]]
    run ! grep -E 'hunter2|_proxy' env.trace.json
}

@test "opening a GPU's device is noted, and only counting them is not" {
    need bwrap
    with_gpu() {
        bwrap --dev-bind / / --dev /dev --dev-bind /dev/null /dev/nvidia0 --dev-bind /dev/null /dev/nvidiactl \
            ptpack trace -q env -- cat "$@"
    }
    with_gpu /dev/nvidiactl
    holds '.used_gpu | not'
    with_gpu /dev/nvidia0
    holds .used_gpu
}

@test "a program that forbids reading its memory is named" {
    need bwrap
    run -0 as_user ptpack trace env -- "${PYTHON[@]}" -c \
        'import ctypes; PR_SET_DUMPABLE = 4; ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0); open("/dev/null")'
    [[ $output == *'warning: the trace lacks what this program did'*/usr/bin/python3* ]]
    holds '.unseen == ["/usr/bin/python3"]'
}

@test "the fingerprint changes with the packages, and with nothing else" {
    packages() { ptpack trace -q env -- true && jq -r .packages env.trace.json; }
    first=$(packages)
    touch env/share/new
    [[ $(packages) == "$first" ]]
    mkdir -p env/lib/python3.12/site-packages/added-1.0.dist-info
    second=$(packages)
    mv env/conda-meta/hello-1.{0,1}-0.json
    [[ $second != "$first" && $(packages) != "$second" ]]
}

@test "trace's own failures give 125 before the command runs, and a missing command 127" {
    echo precious >notes.txt
    while IFS='|' read -r cause words; do
        read -ra words <<<"$words"
        run -125 ptpack trace "${words[@]}"
        [[ $output == *"$cause"* && ! -e ran ]]
    done <<'END'
needs a command after --|env touch ran
cannot open the env|absent -- touch ran
cannot write in|env -o absent/file -- touch ran
cannot write /proc/file|env -o /proc/file -- touch ran
not a plain file|env -o env -- touch ran
standard output is the command's|env -o - -- touch ran
already exists|env -o notes.txt -- touch ran
no option --target|env --target el9 -- touch ran
END
    run -127 ptpack trace env -- no-such-program
    [[ $output == 'ptpack: no-such-program: not found' ]]
    run -126 ptpack trace env -- ./notes.txt
    [[ ! -e env.trace.json && $(<notes.txt) == precious ]]
    ptpack trace -qf env -o notes.txt -- true
    jq -e .trace_format notes.txt
}

@test "where ptrace or seccomp is forbidden, the error says what to change" {
    cc "$FIXTURES/trace/forbid.c" -o forbid
    # LeakSanitizer needs ptrace too.
    ASAN_OPTIONS=detect_leaks=0 run -125 ./forbid ptrace ptpack trace env -- touch ran
    [[ $output == *'ptrace is forbidden'* && $output == *@(SYS_PTRACE|ptrace_scope)* ]]
    run -125 ./forbid seccomp ptpack trace env -- touch ran
    [[ $output == *'seccomp filters are forbidden'*seccomp=unconfined* ]]
    [[ ! -e ran && ! -e env.trace.json ]]
}

@test "a library without code counts as loaded" {
    cc "$FIXTURES/loader/opener.c" -o env/bin/opener -ldl
    cc -shared -nostdlib -Wl,-z,separate-code -xc -o libdata.so - <<<'const int table[] = { 1 };'
    [[ $(readelf -lW libdata.so) != *' R E '* ]]
    ptpack trace -q env -- opener ./libdata.so
    [[ $(ours libraries) == libdata.so ]]
}

@test "the env's programs and libraries that a hook runs are noted, after the command" {
    mkdir -p env/etc/conda/activate.d env/lib
    cc "$FIXTURES/loader/opener.c" -o env/bin/opener -ldl
    cc -shared -fPIC -DNAME='"f"' "$FIXTURES/loader/define.c" -o env/lib/libhook.so
    echo 'opener "$CONDA_PREFIX/lib/libhook.so" | cat' >env/etc/conda/activate.d/hook.sh
    ptpack trace -q env -- /bin/true
    holds '[.programs[].path] == ["/bin/true", "\($here)/env/bin/opener"]'
    [[ $(ours libraries) == env/lib/libhook.so ]]
    rm env.trace.json
    run -126 ptpack trace env -- env/share/hello.txt
    [[ ! -e env.trace.json ]]
}

@test "what is read in a renamed folder is the run's own only if it was before" {
    mkdir data other
    touch data/input other/input
    ptpack trace -q env -- sh -ec 'echo >data/own; mv data renamed; cat renamed/input renamed/own
        mkdir draft; mv other draft; mv draft final; cat final/other/input'
    [[ $(ours read) == 'final/other/input renamed/input' ]]
}

@test "a signal to the command alone, or a Ctrl-Z that it handled, has no later effect" {
    run -0 signaller signals.py ptpack trace -q env --
    [[ $output == 'SIGUSR1 SIGUSR1 SIGUSR1 SIGTSTP SIGUSR2 0' ]]
}

@test "a signal to the job comes once also if another thread than the main one takes it" {
    IN_THREAD=1 run -0 signaller signals.py ptpack trace -q env --
    [[ $output == 'SIGUSR1 SIGUSR1 SIGUSR1 SIGTSTP SIGUSR2 0' ]]
}

@test "a stop that was withdrawn before the command took it has no later effect" {
    run -0 signaller withdrawn.py ptpack trace -q env --
    [[ $output == 0 ]]
}

@test "a proxy on loopback is known by its first request, of which nothing is kept" {
    need ip unshare
    run -0 contacts '
create_connection(("127.0.0.1", 8000)).send(b"GET /?from=http://a.invalid HTTP/1.1")
create_connection(("127.0.0.1", 3128)).send(b"CONNECT secret.invalid:443 HTTP/1.1")
create_connection(("127.0.0.2", 3128)).sendmsg([b"GET http://secret.invalid/", b" HTTP/1.1"])'
    [[ $output == 'proxy 127.0.0.1:3128, proxy 127.0.0.2:3128' ]]
    run ! grep secret env.trace.json
}
