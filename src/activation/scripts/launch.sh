# shellcheck shell=sh
# For `ptunpack run`: sh launch.sh PREFIX hooks|no-hooks COMMAND [ARGUMENT]...
# `ptpack trace` first sets _ptpack_caller and _ptpack_scripts.

# bash is started with --posix only so that it reads no start-up file.
# shellcheck disable=SC3040
[ -z "${BASH_VERSION-}" ] || set +o posix

_ptpack_launch() {
    _ptpack_hooks=$2
    # shellcheck source=src/activation/scripts/functions.sh
    . "${_ptpack_scripts:-$1}/.ptpack/shell/functions.sh"
    _ptpack_activate "$1" "$1"
}

# Standard input and output are the command's alone, and so is the exit status.
# shellcheck disable=SC2154
trap 'echo "${_ptpack_caller:-ptunpack}: activation ended the shell; --no-hooks skips the hooks" >&2
    exit 125' EXIT
_ptpack_launch "$1" "$2" </dev/null >&2
trap - EXIT
shift 2

# By name alone, busybox would run its own applet in place of the env's program, and bash would
# take a leading dash for an option.
_ptpack_exists=
case $1 in
*/*) [ ! -e "$1" ] || _ptpack_exists=yes ;;
*)
    _ptpack_rest=$PATH:
    while [ -n "$_ptpack_rest" ]; do
        _ptpack_folder=${_ptpack_rest%%:*}
        _ptpack_rest=${_ptpack_rest#*:}
        _ptpack_program=${_ptpack_folder:-.}/$1
        if [ -f "$_ptpack_program" ] && [ -x "$_ptpack_program" ]; then
            shift
            exec "$_ptpack_program" "$@"
        fi
        [ ! -f "$_ptpack_program" ] || _ptpack_exists=yes
    done
    ;;
esac
# The shell's own message would name a line of this script.
if [ -z "$_ptpack_exists" ] && ! command -v -- "$1" >/dev/null 2>&1; then
    printf '%s: %s: not found\n' "${_ptpack_caller:-ptunpack}" "$1" >&2
    exit 127
fi
[ -z "${BASH_VERSION-}" ] || set -- -- "$@"
exec "$@"
