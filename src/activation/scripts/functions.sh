# shellcheck shell=sh
# The workings of bin/activate, for any POSIX shell and for zsh, which splits no words.
#
# What deactivation needs is exported, so that it also works in a job that inherits the env:
#   PTPACK_ACTIVE      the prefix
#   _PTPACK_HOOKS      set if the hooks ran
#   _PTPACK_PATH       what was put in front of PATH
#   _PTPACK_SAVED      the names of the variables that were changed, each followed by a space
#   _PTPACK_OLD_NAME   what NAME was before, if it was set
#
# For an env that was never packed, _ptpack_scripts names a folder with the scripts that it lacks.

_ptpack_save() {
    case " ${_PTPACK_SAVED-}" in *" $1 "*) return 0 ;; esac
    export _PTPACK_SAVED="${_PTPACK_SAVED-}$1 "
    eval "[ -z \"\${$1+set}\" ] || export _PTPACK_OLD_$1=\"\$$1\""
}

_ptpack_set() {
    _ptpack_save "$1"
    export "$1=$2"
}

_ptpack_unset() {
    _ptpack_save "$1"
    unset "$1"
}

_ptpack_restore_variables() {
    while [ -n "${_PTPACK_SAVED-}" ]; do
        set -- "${_PTPACK_SAVED%% *}"
        _PTPACK_SAVED=${_PTPACK_SAVED#"$1"}
        _PTPACK_SAVED=${_PTPACK_SAVED# }
        eval "if [ -n \"\${_PTPACK_OLD_$1+set}\" ]; then
            export $1=\"\$_PTPACK_OLD_$1\"
        else
            unset $1
        fi"
        unset "_PTPACK_OLD_$1"
    done
}

_ptpack_add_path() {
    export _PTPACK_PATH="$1${_PTPACK_PATH:+:$_PTPACK_PATH}" PATH="$1${PATH:+:$PATH}"
}

# Takes out only our own folders: modules loaded since then keep theirs.
_ptpack_restore_path() {
    while [ -n "${_PTPACK_PATH-}" ]; do
        set -- "${_PTPACK_PATH%%:*}" ":${PATH-}:"
        _PTPACK_PATH=${_PTPACK_PATH#"$1"}
        _PTPACK_PATH=${_PTPACK_PATH#:}
        case $2 in *":$1:"*)
            PATH=${2%%":$1:"*}:${2#*":$1:"}
            PATH=${PATH#:}
            PATH=${PATH%:}
            ;;
        esac
    done
}

# Prints "NAME/" for each hook in the folder $1 with the suffix $2, in conda's order: by bytes, and
# backwards for deactivation. For fish and csh, a twin in their language replaces an sh hook.
_ptpack_list_hooks() (
    [ -z "${ZSH_VERSION-}" ] || emulate sh
    set +f
    LC_ALL=C
    list=
    for hook in "$1"/*."$2"; do
        [ -f "$hook" ] || continue
        [ ! -f "${hook%.sh}.${_ptpack_native-}" ] || continue
        case $1 in
        */activate.d) list=$list${hook##*/}/ ;;
        *) list=${hook##*/}/$list ;;
        esac
    done
    printf %s "$list"
)

# Prints the commands that export, with the same values, what bash exports now.
# shellcheck disable=SC3044,SC3050 # for bash alone
_ptpack_print_exports() (
    # shellcheck disable=SC2016,SC2154,SC2317 # for eval, and from it
    _ptpack_print_export() {
        [ "$1" != _ ] || return 0
        eval "_ptpack_value=\${$1-}"
        printf '[ "${%s-}" = %q ] || %s=%q; export %s\n' \
            "$1" "$_ptpack_value" "$1" "$_ptpack_value" "$1"
    }
    # `read` would take a system call for each byte of each name.
    eval "$(compgen -e -X '*[!A-Za-z0-9_]*' -P '_ptpack_print_export ' 2>/dev/null)"
)

# What `declare -x` sets in a function is gone when it returns, so it is set again.
_ptpack_source_hook() {
    _ptpack_source_in_function "$1"
    eval "${_ptpack_exports-}"
    unset _ptpack_exports
}

_ptpack_source_in_function() {
    _ptpack_hook=$1
    shift
    # A syntax error would end a job script, so a subshell parses the hook first.
    if ! (eval "_ptpack_parsed() { :
$(command cat "$_ptpack_hook")
}") 2>/dev/null; then
        printf 'warning: skipping %s, which this shell cannot parse\n' "$_ptpack_hook" >&2
    elif [ -n "${ZSH_VERSION-}" ]; then
        # shellcheck source=/dev/null
        . "$_ptpack_hook"
    else
        # With `command`, dash and ash outlive a hook that fails on an expansion of bash's.
        # shellcheck source=/dev/null
        command . "$_ptpack_hook"
        set +eu
        [ -z "${BASH_VERSION-}" ] || _ptpack_exports=$(_ptpack_print_exports)
    fi
}

# Few hooks are written for `set -eu`, and some turn it on themselves.
_ptpack_run_hooks() {
    [ -d "$1" ] || return 0
    set -- "$1" "$-"
    set +eu
    set -- "$1" "$2" "$(_ptpack_list_hooks "$1" sh)"
    while [ -n "$3" ]; do
        _ptpack_source_hook "$1/${3%%/*}"
        set +eu
        set -- "$1" "$2" "${3#*/}"
    done
    unset _ptpack_hook
    case $2 in *e*) set -e ;; esac
    case $2 in *u*) set -u ;; esac
}

# Has deactivation take out the folders of PATH that the list $1, between colons, lacks.
_ptpack_claim_path() {
    set -- "$1" "$PATH:"
    while [ -n "$2" ]; do
        case $1 in *":${2%%:*}:"*) ;; *) _PTPACK_PATH=$_PTPACK_PATH:${2%%:*} ;; esac
        set -- "$1" "${2#*:}"
    done
}

# Sets pixi's variables and, as they are hooks of a kind, runs its scripts if hooks run.
_ptpack_activate_pixi() {
    [ -f "${_ptpack_scripts:-$PTPACK_ACTIVE}/bin/activate.pixi" ] || return 0
    set -- "$-" ":${PATH-}:"
    set +eu
    _ptpack_scripts_run=${_PTPACK_HOOKS:+${ZSH_VERSION:+z}sh}
    _ptpack_source_hook "${_ptpack_scripts:-$PTPACK_ACTIVE}/bin/activate.pixi"
    set +eu
    unset _ptpack_hook _ptpack_scripts_run
    _ptpack_claim_path "$2"
    case $1 in *e*) set -e ;; esac
    case $1 in *u*) set -u ;; esac
}

# Sources the venv's own script, which was kept for the lines that its user added.
_ptpack_activate_venv() {
    [ -f "${_ptpack_scripts:-$PTPACK_ACTIVE}/bin/activate.venv" ] || return 0
    _ptpack_venv_variables
    # The script puts bin/ on PATH itself, in its place among the user's folders.
    _ptpack_restore_path
    set -- "$-" ":${PATH-}:" "${PS1-}" "${PS1+set}"
    set +eu
    _ptpack_source_hook "${_ptpack_scripts:-$PTPACK_ACTIVE}/bin/activate.venv"
    set +eu
    # The prompt is ours to set, and PATH ours to restore.
    if [ -n "$4" ]; then PS1=$3; else unset PS1; fi
    unset _ptpack_hook _OLD_VIRTUAL_PATH _OLD_VIRTUAL_PS1
    case :$PATH: in *":$PTPACK_ACTIVE/bin:"*) ;; *) PATH=$PTPACK_ACTIVE/bin:$PATH ;; esac
    export _PTPACK_PATH="$PTPACK_ACTIVE/bin"
    _ptpack_claim_path "$2$PTPACK_ACTIVE/bin:"
    case $1 in *e*) set -e ;; esac
    case $1 in *u*) set -u ;; esac
}

_ptpack_deactivate_venv() {
    command -v _ptpack_venv_deactivate >/dev/null || return 0
    set -- "$-"
    set +eu
    _OLD_VIRTUAL_PATH=$PATH
    _ptpack_venv_deactivate
    case $1 in *e*) set -e ;; esac
    case $1 in *u*) set -u ;; esac
}

_ptpack_deactivate() {
    [ -n "${PTPACK_ACTIVE-}" ] || return 0
    [ -z "${_PTPACK_HOOKS-}" ] || _ptpack_run_hooks "$PTPACK_ACTIVE/etc/conda/deactivate.d"
    _ptpack_deactivate_venv
    _ptpack_restore_variables
    _ptpack_restore_path
    if [ -n "${_ptpack_prompt-}" ] && [ -n "${PS1-}" ]; then
        PS1=${PS1#"$_ptpack_prompt"}
    fi
    unset PTPACK_ACTIVE _PTPACK_HOOKS _PTPACK_PATH _PTPACK_SAVED _ptpack_prompt
    unset -f deactivate conda-unpack 2>/dev/null || :
    hash -r 2>/dev/null || :
}

# Hooks and variables hold the old prefix until the env is relocated, so activate again then.
_ptpack_offer_relocation() {
    printf 'activate: %s is not yet relocated: run conda-unpack\n' "$PTPACK_ACTIVE" >&2
    # shellcheck disable=SC3028 # as sh, bash allows no dash in a function's name
    case :${SHELLOPTS-}: in *:posix:*) return 0 ;; esac
    [ -z "${BASH_VERSION-}${ZSH_VERSION-}" ] || eval 'conda-unpack() {
        /bin/sh "$PTPACK_ACTIVE/bin/conda-unpack" "$@" && . "$PTPACK_ACTIVE/bin/activate"
    }'
}

# $1 leads to the env, and $2 is the prefix that it is relocated for.
_ptpack_activate() {
    # An ordinary venv's `deactivate` would be lost, and its Python would stay on PATH.
    if [ -n "${_OLD_VIRTUAL_PATH-}" ] && [ "$(command -v deactivate)" = deactivate ]; then
        deactivate || :
    fi
    _ptpack_deactivate
    export PTPACK_ACTIVE="$2"
    # shellcheck disable=SC3013 # every shell has -ef
    if ! [ "$1" -ef "$2" ]; then
        PTPACK_ACTIVE=$(CDPATH='' cd -P -- "$1" >/dev/null && pwd)
        _ptpack_offer_relocation
    elif [ "${2#/}" = "$2" ]; then
        PTPACK_ACTIVE=$(CDPATH='' cd -- "$2" >/dev/null && pwd)
    fi

    # shellcheck source=/dev/null
    . "${_ptpack_scripts:-$PTPACK_ACTIVE}/.ptpack/shell/variables.sh"
    _ptpack_add_path "$PTPACK_ACTIVE/bin"
    _ptpack_unset PYTHONHOME
    _ptpack_set PYTHONNOUSERSITE 1
    _ptpack_env_variables
    # Hooks see what --env sets, and cannot overrule it.
    _ptpack_own_variables
    if [ "${_ptpack_hooks-}" != no-hooks ]; then
        export _PTPACK_HOOKS=1
        _ptpack_activate_venv
        _ptpack_run_hooks "$PTPACK_ACTIVE/etc/conda/activate.d"
    fi
    _ptpack_activate_pixi
    _ptpack_own_variables
    _ptpack_own_path

    if [ -n "${PS1-}" ] && [ -z "${VIRTUAL_ENV_DISABLE_PROMPT-}${_ptpack_hooks-}" ]; then
        _ptpack_prompt="(${PTPACK_NAME-}) "
        PS1=$_ptpack_prompt$PS1
    fi
    # shellcheck disable=SC2317 # the user calls it
    deactivate() {
        _ptpack_deactivate
    }
    unset _ptpack_prefix _ptpack_script _ptpack_tree
    hash -r 2>/dev/null || :
}
