#!/usr/bin/env bats
# --sign and --trust.
# shellcheck disable=SC2016 # some paths hold shell syntax on purpose
load ../helpers/common

make_key() {
    openssl genpkey -algorithm "${2:-ed25519}" -out "$1.pem" 2>/dev/null
    openssl pkey -in "$1.pem" -pubout -out "$1.pub"
}

signed_env() {
    need openssl
    small_env env
    make_key key
    ptpack -q env --sign key.pem
}

@test "a signed bundle and its tree are trusted, on a node too" {
    need_node
    signed_env
    ptpack check env.tar.zst --trust key.pub
    ptpack info env.tar.zst --trust key.pub
    mkdir node
    cp env.tar.zst key.pub node
    on_node 2.12 -- sh -c 'ptunpack --trust key.pub env.tar.zst a && ptunpack verify --trust key.pub a &&
        ptunpack --trust key.pub - b <env.tar.zst'
}

@test "the signature is plain Ed25519 over the trailer's first 132 bytes" {
    signed_env
    tail -c 228 env.tar.zst | head -c 132 >message
    tail -c 96 env.tar.zst | head -c 64 >signature
    openssl pkeyutl -verify -pubin -inkey key.pub -rawin -in message -sigfile signature
}

@test "another key, or no signature, gives status 3 and publishes nothing" {
    signed_env
    make_key other
    ptpack -q env -o unsigned.tar.zst
    mkdir out
    run -3 ptunpack --trust other.pub env.tar.zst out/new
    [[ $output == *"another key"* ]]
    run -3 ptunpack --trust other.pub - out/new <env.tar.zst
    run -3 ptunpack --trust key.pub unsigned.tar.zst out/new
    [[ $output == *"not signed"* && -z $(ls -A out) ]]
    run -3 ptpack check --trust other.pub env.tar.zst
    run -3 ptunpack check --trust key.pub unsigned.tar.zst
    run -3 ptpack env -o delta.tar.zst --base unsigned.tar.zst --trust key.pub
}

@test "a signature does not carry over to other contents" {
    signed_env
    echo altered >env/share/more
    ptpack -q env -o other.tar.zst
    { tail -c 228 other.tar.zst | head -c 100 && tail -c 128 env.tar.zst | head -c 96; } >trailer
    { head -c -228 other.tar.zst && cat trailer && openssl sha256 -binary trailer; } >forged.tar.zst
    ptpack check forged.tar.zst
    run -3 ptunpack --trust key.pub forged.tar.zst new
    [[ $output == *"signature does not match"* && ! -e new ]]
}

@test "with --trust, any changed byte gives status 3" {
    need python3
    tiny_unpacker
    signed_env
    "$HELPERS/damage.py" flip env.tar.zst --trust key.pub
}

@test "verify --trust covers a tree's files and its list, and a plain tar -x is unsigned" {
    need zstd
    signed_env
    ptunpack -q env.tar.zst new
    echo altered >new/share/hello.txt
    run -3 ptunpack verify --trust key.pub new
    sed -i "s/$(sha256sum <env/share/hello.txt | cut -c-64)/$(sha256sum <new/share/hello.txt | cut -c-64)/" \
        new/.ptpack/files.jsonl
    run -3 ptunpack verify --trust key.pub new
    [[ $output == *files.jsonl* ]]
    mkdir plain
    tar -xf env.tar.zst -C plain
    run -3 ptunpack verify --trust key.pub plain
}

@test "a key of the wrong half or type is named, and nothing is written" {
    signed_env
    make_key curve ed448
    mkdir out
    run -4 ptpack env -o out/env.tar.zst --sign key.pub
    [[ $output == *"key.pub: it is a public key"* ]]
    run -4 ptpack env -o out/env.tar.zst --sign curve.pem
    [[ $output == *ED448*"not Ed25519"* ]]
    run -4 ptunpack env.tar.zst out/new --trust key.pem
    [[ $output == *"key.pem: it is a private key"* ]]
    run -4 ptunpack env.tar.zst out/new --trust env/bin/hello
    [[ $output == *"not a key"* && -z $(ls -A out) ]]
}

@test "a key saved on Windows is the same key" {
    signed_env
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' key.pub; } >windows.pub
    ptpack check env.tar.zst --trust windows.pub
}

@test "verify --trust refuses commands that were put in through the unsigned prefix" {
    signed_env
    for prefix in '/x/$(id)' '/x;id'; do
        ptunpack -qf env.tar.zst new -d "$prefix"
        run -3 ptunpack verify --trust key.pub new
        [[ $output == *"unsigned path"* ]]
    done
    ptunpack -q env.tar.zst 'own (copy)'
    ptunpack verify --trust key.pub 'own (copy)'
    sed -i 's/(copy)/`id`/' 'own (copy)/.ptpack/state.json'
    run -3 ptunpack verify 'own (copy)'
    [[ $output == *"usable prefix"* ]]
}

@test "diff --trust refuses an unsigned env, and a signed bundle with a changed byte" {
    signed_env
    ptpack diff --trust key.pub env.tar.zst env.tar.zst
    run -3 ptpack diff --trust key.pub env.tar.zst env
    printf '????' | dd of=env.tar.zst bs=1 seek=900000 conv=notrunc status=none
    run -3 ptpack diff --trust key.pub env.tar.zst env.tar.zst
}

@test "the output never replaces the key, even with -f" {
    signed_env
    cp key.pem kept.pem
    run -2 ptpack -f env --sign key.pem -o ./key.pem
    cmp key.pem kept.pem
}
