# Source this file from fish to use the env; `deactivate` undoes it.

set -l prefix "@PREFIX@"
set -l here (realpath (dirname (status current-filename))/..)
if test -d $here/.ptpack/shell; and not command test $prefix -ef $here
    echo "activate: $here is not yet relocated: run conda-unpack, and activate again" >&2
    set prefix $here
end

functions -q deactivate; and deactivate

/bin/sh $prefix/.ptpack/shell/changes.sh $prefix fish activate | source

if test -z "$VIRTUAL_ENV_DISABLE_PROMPT"; and functions -q fish_prompt
    functions -c fish_prompt _ptpack_old_prompt
    function fish_prompt
        set -l last_status $status
        printf '(%s) ' $PTPACK_NAME
        echo "exit $last_status" | source
        _ptpack_old_prompt
    end
end

function deactivate --description 'Undo the activation of the env'
    /bin/sh $PTPACK_ACTIVE/.ptpack/shell/changes.sh $PTPACK_ACTIVE fish deactivate | source
    if functions -q _ptpack_old_prompt
        functions -e fish_prompt
        functions -c _ptpack_old_prompt fish_prompt
    end
    functions -e _ptpack_old_prompt deactivate
    true
end
