# Does $_ptpack_action, activate or deactivate, to the env at $_ptpack_prefix.

set _ptpack_folder = "$_ptpack_prefix/etc/conda/$_ptpack_action.d"
set _ptpack_changes = "`mktemp`"
/bin/sh "$_ptpack_prefix/.ptpack/shell/changes.sh" "$_ptpack_prefix" csh $_ptpack_action >! "$_ptpack_changes"

set _ptpack_order = ""
if ($_ptpack_action == activate) then
    source "$_ptpack_changes"
else
    set _ptpack_order = -r
endif
if (-d "$_ptpack_folder") then
    foreach _ptpack_hook ("`env LC_ALL=C ls $_ptpack_order $_ptpack_folder:q`")
        if ("$_ptpack_hook" =~ *.csh) source "$_ptpack_folder/$_ptpack_hook"
    end
endif

if ($_ptpack_action == activate) then
    if ($?prompt && ! $?VIRTUAL_ENV_DISABLE_PROMPT) then
        set _ptpack_prompt = $prompt:q
        set prompt = "($_ptpack_prefix:t) $prompt:q"
    endif
    alias deactivate 'set _ptpack_action = deactivate; source "$_ptpack_prefix/.ptpack/shell/switch.csh"'
else
    source "$_ptpack_changes"
    if ($?_ptpack_prompt) set prompt = $_ptpack_prompt:q
    unset _ptpack_prompt _ptpack_prefix
    unalias deactivate
endif

\rm -f "$_ptpack_changes"
unset _ptpack_action _ptpack_changes _ptpack_folder _ptpack_hook _ptpack_order
rehash
