# bash completion for ptpack and ptunpack. Commands and options are read from --help.

_ptpack_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$word")
}

_ptpack_offer_files() {
    compopt -o filenames 2>/dev/null
    _ptpack_offer "$@"
}

# $1 is what --help calls the value.
_ptpack_offer_value() {
    case $1 in
    TARGET)
        _ptpack_offer -W "$("$program" targets | sed '1d; /^$/,$d; s/ .*//')"
        _ptpack_offer_files -f
        ;;
    NAME)
        _ptpack_offer -W "$(sed -n 's|.*/envs/\([[:alnum:]_.-]*\)$|\1|p' ~/.conda/environments.txt)"
        ;;
    FORMAT) _ptpack_offer -W 'tar.zst run tar tar.gz tar.bz2 tar.xz zip squashfs' ;;
    ARCH) _ptpack_offer -W 'x86_64 aarch64' ;;
    DIR | PATH | ROOT) _ptpack_offer_files -d ;;
    FILE | BUNDLE* | *KEY | PATH*) _ptpack_offer_files -f ;;
    esac 2>/dev/null
}

_ptpack() {
    local program=${1/#\~\//$HOME/} word=$2 previous=$3 commands command='' help kind i
    COMPREPLY=()
    commands=$("$program" --help 2>/dev/null |
        sed -n '/^Usage:/,/^$/s/^  [a-z][a-z]* \[\{0,1\}\([a-z]*\).*/\1/p')
    for ((i = 1; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == -- ]]; then
            ((i + 1 < COMP_CWORD)) || _ptpack_offer -c
            _ptpack_offer_files -f
            return
        elif [[ -z $command && $'\n'$commands$'\n' == *$'\n'"${COMP_WORDS[i]}"$'\n'* ]]; then
            command=${COMP_WORDS[i]}
        fi
    done
    help=$("$program" "${command:-${commands%%$'\n'*}}" --help 2>/dev/null |
        sed -n '/^Options:/,/^Exit status/p')

    # bash splits --option=value into three words.
    if [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then
        word=''
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    kind=$(option=$previous awk '{
        long = $1 ~ /,$/ ? 2 : 1
        if (($long == ENVIRON["option"] || $1 == ENVIRON["option"] ",") && index($0, $long " " $(long + 1)))
            print $(long + 1)
    }' <<<"$help")

    # An optional value follows an equals sign only.
    if [[ $help == *"${previous}[=ROOT]"* && " ${COMP_WORDS[*]:COMP_CWORD-1:2} " == *' = '* ]]; then
        kind=ROOT
    fi

    if [[ $previous == -* && $kind == [[:upper:]]* ]]; then
        _ptpack_offer_value "$kind"
    elif [[ $word == -* ]]; then
        _ptpack_offer -W "$(sed -n 's/^  ... \(--[a-z0-9-]*\).*/\1/p' <<<"$help")"
    else
        [[ -n $command ]] || _ptpack_offer -W "$commands"
        _ptpack_offer_files -f
    fi
}

complete -F _ptpack ptpack ptunpack
