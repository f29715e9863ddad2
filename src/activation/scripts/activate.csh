# Source this file from csh or tcsh to use the env; `deactivate` undoes it.

# An exclamation mark in the prefix must not be taken for a history reference.
if ($?histchars) then
    set _ptpack_histchars = ($histchars:q)
endif
set histchars = ""
set _ptpack_new = "@PREFIX@"
unset histchars
if ($?_ptpack_histchars) then
    set histchars = ($_ptpack_histchars:q)
    unset _ptpack_histchars
endif

if (-f "$_ptpack_new/.ptpack/shell/switch.csh") then
    if ("`alias deactivate`" != "") then
        deactivate
    endif
    set _ptpack_prefix = "$_ptpack_new" _ptpack_action = activate
    unset _ptpack_new
    source "$_ptpack_prefix/.ptpack/shell/switch.csh"
else
    /bin/sh -c 'printf "activate: the env is not at %s: run its bin/conda-unpack first\n" "$0" >&2; exit 1' "$_ptpack_new"
endif
