# Does $_ptpack_action, activate or deactivate, to the env at $_ptpack_prefix.

set _ptpack_changes = "`mktemp`"
/bin/sh "$_ptpack_prefix/.ptpack/shell/changes.sh" "$_ptpack_prefix" csh $_ptpack_action >! "$_ptpack_changes"
source "$_ptpack_changes"
\rm -f "$_ptpack_changes"

if ($_ptpack_action == activate) then
    if ($?prompt && ! $?VIRTUAL_ENV_DISABLE_PROMPT) then
        set _ptpack_prompt = $prompt:q
        set prompt = "($PTPACK_NAME) $prompt:q"
    endif
    alias deactivate 'set _ptpack_action = deactivate; source "$_ptpack_prefix/.ptpack/shell/switch.csh"'
else
    if ($?_ptpack_prompt) then
        set prompt = $_ptpack_prompt:q
    endif
    unset _ptpack_prompt _ptpack_prefix
    unalias deactivate
endif

unset _ptpack_action _ptpack_changes
rehash
