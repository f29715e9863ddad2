# Takes commands from the guides, so that what is tested is what they say.

GUIDE=$SOURCE/doc/cluster.md

# only_match KEY: the one NUL-ended piece of standard input that holds KEY.
only_match() {
    local pieces
    mapfile -d '' pieces < <(grep -zF -- "$1")
    if ((${#pieces[@]} != 1)); then
        echo "${#pieces[@]} places in $GUIDE hold '$1', not one" >&2
        return 1
    fi
    echo "${pieces[0]%$'\n'}"
}

# The indented and the fenced blocks of code, each ended by a NUL.
all_blocks() {
    awk '/^```/ { fenced = !fenced }
         fenced && !/^```/ || sub(/^    /, "") { print; inside = 1; next }
         inside { printf "%c", 0; inside = 0 }' "$GUIDE"
}

# block KEY: prints the block of code that holds KEY.
block() {
    all_blocks | only_match "$1"
}

# span KEY: prints the code between backticks that holds KEY. Tables escape a pipe.
span() {
    # shellcheck disable=SC2016
    grep -o '`[^`]*`' "$GUIDE" | tr -d '`' | sed 's/\\|/|/g' | tr '\n' '\0' | only_match "$1"
}

# typed_at PROMPT: of the block on standard input, the commands after that prompt.
typed_at() {
    awk -v prompt="$1" '/^[a-z]+\$ / { ours = $1 == prompt "$"; sub(/^[a-z]+\$ +/, "") } ours'
}

# follow KEY [COMMANDS]: types a block's lines on the laptop, then those for the login node, and
# there in the same shell the further commands.
follow() {
    local lines
    lines=$(block "$1") &&
        on_laptop "$(typed_at laptop <<<"$lines")" &&
        on_login "$(typed_at login <<<"$lines")"$'\n'"${2-}"
}
