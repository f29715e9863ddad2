#!/usr/bin/env bats
# What --trace adds to the verdict, and that its remedies work as they are printed.

load ../helpers/common
load ../helpers/relink

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    need cc jq patchelf
    HERE=$(pwd -P)
    mkdir -p home project
}

# put FILE TEXT
put() {
    mkdir -p "${1%/*}"
    echo "$2" >"$1"
}

# at_home COMMAND...: in ./project, with ./home for a home.
at_home() {
    (cd project && watched env -u XDG_CACHE_HOME -u HF_HOME HOME="$HERE/home" "$@")
}

# files_of RULE: from a JSON report on standard input, sorted and on one line.
files_of() {
    jq -r --arg rule "$1" '[.findings[] | select(.rule == $rule) | .file] | sort | join(" ")'
}

# The options that end the remedies of a JSON report on standard input.
offered() {
    jq -r '[.findings[].remedy // "" | capture("pack with (?<options>--add .*)").options] | join(" ")'
}

# An env whose bin/opener opens libraries. Two of them need a glibc that CentOS 7 lacks.
opener_env() {
    small_env env
    cat >opener.c <<'EOF'
#include <dlfcn.h>
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (!dlopen(argv[i], RTLD_NOW))
            return 1;
    return 0;
}
EOF
    echo 'int getentropy(void *, unsigned long); int f(char *p) { return getentropy(p, 1); }' >new.c
    cc -o env/bin/opener opener.c -ldl
    cc -shared -fPIC -o env/lib/libnew.so new.c
    cp env/lib/libnew.so env/lib/libcudnn.so.9
}

@test "a library, a model and a program from outside are found, and the remedies bring them" {
    need_node
    local env repo=$HERE/home/.cache/huggingface/hub/models--lab--tiny options
    env=$(python_env)
    mkdir -p private "$repo/snapshots/abc"
    echo 'int base(void) { return 40; }' >base.c
    echo 'int base(void); int answer(void) { return base() + 2; }' >answer.c
    cc -shared -fPIC -o private/libbase.so base.c
    cc -shared -fPIC -o private/libanswer.so.1 answer.c -Lprivate -lbase
    put "$repo/refs/main" abc
    put "$repo/blobs/123" weights
    ln -s ../../blobs/123 "$repo/snapshots/abc/model.bin"
    put "${repo%tiny}other/blobs/456" unread
    put home/.cache/huggingface/token hush
    put "my tools/greet" $'#!/bin/sh\necho hello'
    chmod +x "my tools/greet"
    cat >project/job.py <<'EOF'
import ctypes, multiprocessing, os, pathlib, subprocess

def work():
    home = pathlib.Path(os.environ.get("HF_HOME", "~/.cache/huggingface")).expanduser()
    if (home / "token").exists():
        (home / "token").read_text()
    repo = home / "hub/models--lab--tiny"
    commit = (repo / "refs/main").read_text().strip()
    weights = (repo / "snapshots" / commit / "model.bin").read_text().strip()
    print(weights, ctypes.CDLL("libanswer.so.1").answer(), end=" ", flush=True)

if __name__ == "__main__":
    worker = multiprocessing.get_context("spawn").Process(target=work)
    worker.start()
    worker.join()
    subprocess.run(["greet"], check=True)
EOF
    at_home PYTHONDONTWRITEBYTECODE=1 LD_LIBRARY_PATH="$HERE/private" PATH="$HERE/my tools:$PATH" \
        ptpack trace "$env" -o ../t.json -- python job.py

    run -1 --separate-stderr at_home ptpack check --json "$env" --trace ../t.json --target centos7
    [[ $(files_of private-library <<<"$output") == "$HERE/private/libanswer.so.1" ]]
    [[ $(files_of outside-data <<<"$output") == "$HERE/home/.cache/huggingface $repo" ]]
    [[ $(files_of outside-program <<<"$output") == "$HERE/my tools/greet" ]]
    [[ $output == *"add --vendor"* ]]
    eval "options=($(offered <<<"$output"))"
    [[ ${options[*]} == *HF_HUB_OFFLINE=1* ]]

    mkdir node
    at_home ptpack -q "$env" --trace ../t.json --target centos7 --vendor "${options[@]}" \
        "${WITHOUT_BULK[@]}" --compress-level 1 -o ../node/env.tar.zst
    run -0 --separate-stderr ptpack check --json --quick node/env.tar.zst
    [[ $(files_of outside-data <<<"$output") == "$HERE/home/.cache/huggingface" ]]
    [[ -z $(files_of outside-program <<<"$output") ]]

    cp project/job.py node/
    on_node 2.17 -- ptunpack -q env.tar.zst env
    run -0 --separate-stderr on_node 2.17 -- ptunpack run -q env -- python job.py
    [[ $output == "weights 42 hello" ]]
    [[ $(ls -A node/env/opt/huggingface) == hub ]]
    [[ $(ls -A node/env/opt/huggingface/hub) == models--lab--tiny ]]
}

@test "only the models that were read are offered, and never keys or the home folder" {
    small_env env
    local file options read=(.cache/torch/hub/checkpoints/a.pth nltk_data/corpora/words/en
        .cache/whisper/base.pt tmp/data-gym-cache/0a1b notes.txt sets/one/rows.csv keyed/rows.csv
        .ssh/id_rsa .netrc)
    for file in "${read[@]}" .cache/torch/hub/checkpoints/b.pth nltk_data/corpora/other/en \
        .cache/whisper/large.pt keyed/.env sets/one/more.csv; do
        put "home/$file" text
    done
    put project/input text
    # shellcheck disable=SC2016
    at_home ptpack trace ../env -o ../t.json -- sh -c 'hello; echo made >~/made
        for file in ../project/input made "$@"; do cd; read -r _ <"$file"; done' sh "${read[@]}"

    run -0 --separate-stderr at_home ptpack check --json ../env --trace ../t.json
    [[ $output != *"$HERE/project"* && $output != *made* ]]
    eval "options=($(offered <<<"$output"))"
    for file in TORCH_HOME NLTK_DATA TIKTOKEN_CACHE_DIR XDG_CACHE_HOME; do
        [[ ${options[*]} == *"--env $file={prefix}/opt/"* ]]
    done
    tiny_unpacker
    at_home ptpack -q ../env --trace ../t.json "${options[@]}" -o ../env.tar.zst
    ptunpack -q env.tar.zst new
    [[ $(cd new/opt && find . -type f | LC_ALL=C sort | paste -sd ' ') == "./cache/whisper/base.pt \
./data/notes.txt ./keyed/rows.csv ./nltk_data/corpora/words/en ./one/more.csv ./one/rows.csv \
./tiktoken/0a1b ./torch/hub/checkpoints/a.pth" ]]
    run -0 --separate-stderr ptunpack check --json env.tar.zst
    [[ $(files_of outside-data <<<"$output") == "$HERE/home $HERE/home/.ssh" ]]
}

@test "--allow-unloaded waives errors only in files that no trace loaded" {
    opener_env
    ptpack trace env -o idle.json -- opener
    ptpack trace env -o busy.json -- opener "$HERE/env/lib/libnew.so"
    local check=(ptpack check env --target centos7 --allow bin/opener --trace idle.json)

    run -1 "${check[@]}"
    [[ $output == *"No trace loaded it."*"add --allow-unloaded"* ]]
    run -0 "${check[@]}" --allow-unloaded
    run -1 "${check[@]}" --allow-unloaded --trace busy.json
    [[ $output == *"A traced run loaded it."* && $output != *"add --allow"* ]]
    run -1 "${check[@]}" --allow-unloaded --target-gpu v100
    [[ $output == *"libcudnn.so.9 needs"*"none used a GPU"*Waived*libnew.so* ]]
    run -1 "${check[@]}" --allow-unloaded --target-arch aarch64

    tiny_unpacker
    ptpack -q "${check[@]:2}" --allow-unloaded -o env.tar.zst
    ptpack check env.tar.zst
}

@test "a library that is opened by its path is not cured by --vendor, and one by name is judged" {
    opener_env
    rm env/lib/lib*
    mkdir private
    cc -shared -fPIC -o private/libnew.so new.c
    at_home ptpack trace ../env -o ../path.json -- opener "$HERE/private/libnew.so"
    run -1 ptpack check env --trace path.json --vendor
    [[ $output == *"libnew.so was opened by its path"* && $output != *"add --vendor"* ]]

    at_home LD_LIBRARY_PATH="$HERE/private" ptpack trace ../env -o ../name.json -- opener libnew.so
    run -0 ptpack check env --trace name.json --provided libnew.so
    run -1 --separate-stderr ptpack check --json env --trace name.json --vendor --target centos7
    [[ $(files_of missing-version <<<"$output") == *vendored-private/libnew.so* ]]
}

@test "contacts beyond the machine are warnings" {
    small_env env
    ptpack trace env -o t.json -- hello
    jq 'del(.sha256) | .contacts = [{kind: "lookup", address: "192.0.2.1:53", program: "/bin/sh"}]' \
        t.json >edited.json
    jq --arg sha256 "$(jq -cjS . edited.json | sha256sum | cut -c-64)" '. + {$sha256}' edited.json >t.json
    run -0 --separate-stderr ptpack check --json env --trace t.json
    jq -e '.findings[] | select(.rule == "network-access" and .severity == "warning")
        | .message | contains("192.0.2.1:53")' <<<"$output"
}

@test "a long report leaves out none of the programs that a run started" {
    small_env env
    mkdir tools
    local number
    for number in {1..14}; do
        cp env/bin/hello "tools/tool$number"
    done
    # shellcheck disable=SC2016
    at_home ptpack trace ../env -o ../t.json -- sh -c 'hello; for tool in ../tools/*; do $tool; done'
    run -0 ptpack check env --trace t.json
    [[ $(grep -c 'is a program that the run started' <<<"$output") == 14 ]]
    [[ $(grep -c 'pack with --add' <<<"$output") == 14 ]]
}

@test "a trace that does not fit gets a warning, and cannot waive" {
    small_env env
    small_env other
    ptpack trace env -o t.json -- hello
    ptpack trace env -o nothing.json -- /bin/true
    run -2 ptpack check env --allow-unloaded
    run -2 ptpack check env --allow-unloaded --trace nothing.json
    [[ $output == *"saw none of the env's"* ]]
    run -0 ptpack check other --trace t.json
    [[ $output == *"warning"*"another env"* ]]
    run -2 ptpack check other --trace t.json --allow-unloaded
    ptpack check env --trace t.json --allow-unloaded

    conda_record env more 1.0 share/hello.txt
    run -0 ptpack check env --trace t.json
    [[ $output == *"warning"*"packages changed"* ]]
    run -2 ptpack check env --trace t.json --allow-unloaded
}

# found RULE OPTION...: the severities and files of a rule's findings for ./env.
found() {
    local report
    verdict at_home ptpack check --json ../env "${@:2}" 2>/dev/null || return
    jq -r --arg rule "$1" \
        '[.findings[] | select(.rule == $rule) | "\(.severity) \(.file)"] | sort | join(" ")' <<<"$report"
}

@test "no waiver is given for a variant of what was loaded, for what was read, or by a failed run" {
    opener_env
    rm env/lib/libcudnn.so.9
    local variant=env/lib/glibc-hwcaps/x86-64-v2/libnew.so trace
    install -D env/lib/libnew.so "$variant"
    ptpack trace env -o variant.json -- opener "$HERE/$variant"
    ptpack trace env -o copy.json -- sh -c 'cp env/lib/libnew.so . && opener ./libnew.so'
    for trace in variant copy; do
        run -1 ptpack check env --target centos7 --allow bin/opener --trace $trace.json --allow-unloaded
        [[ $output == *"lib/libnew.so needs"*"A traced run loaded it."* ]]
    done
    run -1 ptpack trace env -o failed.json -- opener libabsent.so
    run -2 ptpack check env --trace failed.json --allow-unloaded
    [[ $output == *"failed with status 1"* ]]
}

@test "a bundle's waiver of an unloaded GPU library does not hold for a target with a GPU" {
    opener_env
    tiny_unpacker
    ptpack trace env -o t.json -- opener
    ptpack -q env --target centos7 --allow bin/opener --trace t.json --allow-unloaded -o env.tar.zst
    run -1 ptpack check env.tar.zst --target centos7 --target-gpu v100
    [[ $output == *"none used a GPU"* ]]
    ptpack check env.tar.zst --target centos7 --target-gpu v100 --allow lib/libcudnn.so.9
}

@test "keys are not offered, whatever hides them, and names with an equals sign can be pasted" {
    small_env env
    local name options number=0
    for name in prod.env openai_key wandb-key.txt krb5cc_1000 x509up_u1 client_secret_1.json \
        service-account.json secrets/db; do
        put "home/set$((++number))/$name" hush
    done
    put home/set9/deploy '-----BEGIN OPENSSH PRIVATE KEY-----'
    put home/.ssh/id_rsa hush
    mkdir home/set10
    ln -s ../.ssh/id_rsa home/set10/login
    ln -s "$HERE/home/.ssh/id_rsa" env/login
    put home/model/tokenizer.json 'PRIVATE KEY-----'
    for name in home/set* home/model; do
        put "$name/epoch=3.ckpt" weights
    done
    at_home ptpack trace ../env -o ../t.json -- sh -c 'hello; cat ~/*/epoch=3.ckpt'
    run -0 --separate-stderr at_home ptpack check --json ../env --trace ../t.json
    [[ $(files_of outside-link <<<"$output") == login ]]
    eval "options=($(offered <<<"$output"))"
    tiny_unpacker
    at_home ptpack -q ../env "${options[@]}" -o ../env.tar.zst
    ptunpack -q env.tar.zst new
    [[ $(find new/opt -name epoch=3.ckpt | wc -l) == 11 ]]
    [[ $(find new/opt ! -type d ! -name epoch=3.ckpt) == new/opt/model/tokenizer.json ]]
}

@test "what the run used and --exclude leaves out is named" {
    opener_env
    at_home ptpack trace ../env -o ../t.json -- sh -c \
        'opener ../env/lib/libnew.so; cat ../env/share/hello.txt'
    [[ -z $(found excluded-file --trace ../t.json --exclude 'lib/libcudnn*') ]]
    [[ $(found excluded-file --trace ../t.json --exclude '*/libnew.so' --exclude '*.txt') == \
        "error lib/libnew.so warning share/hello.txt" ]]
}

@test "a library is named though an earlier trace made it, or --add puts it elsewhere" {
    opener_env
    at_home ptpack trace ../env -o ../first.json -- sh -c 'opener; cp ../env/lib/libnew.so ~'
    at_home ptpack trace ../env -o ../later.json -- opener "$HERE/home/libnew.so"
    [[ $(found private-library --trace ../first.json --trace ../later.json) == \
        "error $HERE/home/libnew.so" ]]
    local add=(--trace ../later.json --add ../home/libnew.so)
    [[ $(found added-file "${add[@]}") == "error opt/libnew.so"* ]]
    [[ -z $(found added-file "${add[@]}" --env 'NEW={prefix}/opt/libnew.so') ]]
    [[ -z $(found added-file --trace ../later.json --add ../home/libnew.so=lib/python3.12/site-packages/p/libnew.so) ]]
    [[ $(found added-file --trace ../later.json --add ../home/libnew.so=opt/site-packages/libnew.so) == error* ]]
    [[ $(found added-file --trace ../later.json --add ../home/libnew.so=libexec/python3/site-packages/libnew.so) == error* ]]
}

@test "a namesake does not hide a program, and the programs of every system draw no warning" {
    small_env env
    install -D env/bin/hello home/tools/sh
    install -D env/bin/hello home/tools/date
    at_home ptpack trace ../env -o ../t.json -- sh -c \
        'hello; ~/tools/sh; ~/tools/date; date; uname; /sbin/ldconfig --version'
    [[ $(found outside-program --trace ../t.json --target centos7) == \
        "warning $HERE/home/tools/date warning $HERE/home/tools/sh" ]]
    at_home ptpack trace ../env -o ../t.json -- sh -c 'hello; ~/tools/date'
    [[ $(found added-file --trace ../t.json --add ../home/tools) == *"warning opt/tools/date" ]]
}

@test "the project's compiled code is named, with its private libraries" {
    opener_env
    mkdir private
    echo 'int base(void) { return 0; }' >base.c
    echo 'int base(void); int main(void) { return base(); }' >user.c
    cc -shared -fPIC -o private/libbase.so base.c
    cc -o project/solver user.c -Lprivate -lbase -Wl,-rpath,"$HERE/private"
    cc -shared -fPIC -o project/libmine.so user.c new.c -Lprivate -lbase -Wl,-rpath,"$HERE/private"
    at_home ptpack trace ../env -o ../solver.json -- ./solver
    [[ $(found outside-program --trace ../solver.json) == "warning $HERE/project/solver" ]]
    [[ $(found private-library --trace ../solver.json) == "error $HERE/private/libbase.so" ]]
    at_home ptpack trace ../env -o ../t.json -- opener ./libmine.so
    [[ $(found private-library --trace ../t.json) == \
        "error $HERE/private/libbase.so warning $HERE/project/libmine.so" ]]
    [[ $(found private-library --trace ../t.json --target centos7) == *"error $HERE/project/"* ]]
}

@test "a folder that was only listed is named, and so is an added cache that no variable finds" {
    small_env env
    local cache=home/.cache/torch/hub
    put home/images/a.png text
    put "$cache/checkpoints/a.pth" text
    at_home ptpack trace ../env -o ../t.json -- sh -c "hello; ls ~ ~/images; cat ../$cache/*/a.pth"
    local add=(--trace ../t.json --add "../$cache=opt/torch/hub")
    [[ $(found outside-data "${add[@]}") == "warning $HERE/$cache warning $HERE/home/images" ]]
    [[ -z $(found outside-data "${add[@]}" --add ../home/images --env 'TORCH_HOME={prefix}/opt/torch') ]]
}

@test "the run's own output folder is no input, and git's files are only a note" {
    small_env env
    mkdir home/results
    put home/code/.git/HEAD text
    at_home ptpack trace ../env -o ../t.json -- sh -c \
        'hello; echo 1 >~/results/a; ls ~/results; cat ~/code/.git/HEAD'
    [[ -z $(found outside-data --trace ../t.json --add ../home/code) ]]
    [[ $(found excluded-file --trace ../t.json --add ../home/code) == "note opt/code/.git/HEAD" ]]
}
