# shellcheck shell=sh
# Prints what activating or deactivating does to the environment, for those who cannot source sh:
#   sh changes.sh PREFIX fish|csh|module activate|deactivate

# Many hooks need bash. With --posix it reads no start-up file.
if [ -n "${BASH_VERSION-}" ]; then
    # shellcheck disable=SC3040
    set +o posix
elif [ -x /bin/bash ]; then
    exec /bin/bash --posix "$0" "$@"
fi

_ptpack_awk=$(command -v awk) || {
    echo "activation from $2 needs awk" >&2
    exit 1
}
_ptpack_hooks=hooks
_ptpack_native=$2
# shellcheck source=src/pack/scripts/functions.sh
. "$1/.ptpack/shell/functions.sh"

# The first awk lists the new environment, and the second holds it against its own.
# shellcheck disable=SC2016
(
    "_ptpack_$3" "$1" "$1" </dev/null >&2
    "$_ptpack_awk" 'BEGIN { for (name in ENVIRON) printf "%s=%s\036", name, ENVIRON[name] }'
) | "$_ptpack_awk" -v syntax="$2" -v quote="'" '
    function quoted(text,    result, i, c) {
        for (i = 1; i <= length(text); i++) {
            c = substr(text, i, 1)
            if (c == quote)
                c = quote "\\" quote quote
            else if (syntax == "fish" ? c == "\\" : c == "!" || c == "\n")
                c = "\\" c
            result = result c
        }
        return quote result quote
    }
    function matters(name) {
        return name ~ /^[A-Za-z_][A-Za-z0-9_]*$/ && name !~ /^(_|SHLVL|PWD|OLDPWD)$/
    }
    BEGIN {
        RS = "\036"
        for (name in ENVIRON)
            old[name] = ENVIRON[name]
    }
    {
        name = substr($0, 1, index($0, "=") - 1)
        value = substr($0, length(name) + 2)
        kept[name]
        if (!matters(name) || (name in old && old[name] "" == value))
            next
        if (syntax == "module")
            printf "%s\036%s\036", name, value
        else
            print (syntax == "fish" ? "set -gx" : "setenv"), name, quoted(value)
    }
    END {
        if (NR == 0)
            exit 1
        for (name in old)
            if (syntax != "module" && matters(name) && !(name in kept))
                print (syntax == "fish" ? "set -eg" : "unsetenv"), name
    }'
