# shellcheck shell=sh
# Prints the commands that activate or deactivate the env in a shell that cannot source sh:
#   sh changes.sh PREFIX fish|csh activate|deactivate

# Many hooks need bash. With --posix it reads no start-up file.
if [ -n "${BASH_VERSION-}" ]; then
    # shellcheck disable=SC3040
    set +o posix
elif [ -x /bin/bash ]; then
    exec /bin/bash --posix "$0" "$@"
fi

_ptpack_hooks=hooks
_ptpack_native=$2
# shellcheck source=src/activation/scripts/functions.sh
. "$1/.ptpack/shell/functions.sh"
_ptpack_folder=$1/etc/conda/$3.d
_ptpack_native_hooks=$(_ptpack_list_hooks "$_ptpack_folder" "$2")

# The first awk lists the new environment, and the second holds it against its own.
(
    "_ptpack_$3" "$1" "$1" </dev/null >&2
    awk 'BEGIN { for (name in ENVIRON) printf "%s=%s\036", name, ENVIRON[name] }'
) | awk -v syntax="$2" -v action="$3" -v folder="$_ptpack_folder" -v hooks="$_ptpack_native_hooks" '
    function quoted(text,    result, i, c) {
        for (i = 1; i <= length(text); i++) {
            c = substr(text, i, 1)
            if (c == "\047")
                c = "\047\\\047\047"
            else if (syntax == "fish" ? c == "\\" : c == "!" || c == "\n")
                c = "\\" c
            result = result c
        }
        return "\047" result "\047"
    }
    function matters(name) {
        return name ~ /^[A-Za-z_][A-Za-z0-9_]*$/ && name !~ /^(_|SHLVL|PWD|OLDPWD)$/
    }
    function source_hooks(    names, count, i) {
        count = split(hooks, names, "/")
        for (i = 1; i < count; i++)
            print "source", quoted(folder "/" names[i])
    }
    BEGIN {
        RS = "\036"
        if (action == "deactivate")
            source_hooks()
    }
    {
        name = substr($0, 1, index($0, "=") - 1)
        value = substr($0, length(name) + 2)
        kept[name]
        if (matters(name) && !(name in ENVIRON && ENVIRON[name] "" == value))
            print (syntax == "fish" ? "set -gx" : "setenv"), name, quoted(value)
    }
    END {
        if (NR == 0)
            exit 1
        for (name in ENVIRON)
            if (matters(name) && !(name in kept))
                print (syntax == "fish" ? "set -eg" : "unsetenv"), name
        if (action == "activate")
            source_hooks()
    }'
