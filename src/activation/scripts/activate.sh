# shellcheck shell=sh
# Source this file from sh, bash or zsh to use the env; `deactivate` undoes it.

_ptpack_prefix="@PREFIX@"

# bash and zsh can tell where this file is, so they also find an env that is not yet relocated.
_ptpack_script=
if [ -n "${BASH_VERSION-}" ]; then
    eval '_ptpack_script=${BASH_SOURCE[0]}'
elif [ -n "${ZSH_VERSION-}" ]; then
    eval '_ptpack_script=${(%):-%x}'
fi
case $_ptpack_script in
'') ;;
/*) _ptpack_tree=${_ptpack_script%/*}/.. ;;
*/*) _ptpack_tree=./${_ptpack_script%/*}/.. ;;
*) _ptpack_tree=.. ;;
esac
[ -f "${_ptpack_tree:-/dev/null}/.ptpack/shell/functions.sh" ] || _ptpack_tree=$_ptpack_prefix

if [ -f "$_ptpack_tree/.ptpack/shell/functions.sh" ]; then
    # shellcheck source=src/activation/scripts/functions.sh
    . "$_ptpack_tree/.ptpack/shell/functions.sh"
    _ptpack_activate "$_ptpack_tree" "$_ptpack_prefix"
else
    printf 'activate: the env is not at %s: run its bin/conda-unpack first\n' "$_ptpack_prefix" >&2
    unset _ptpack_prefix _ptpack_script _ptpack_tree
    false
fi
