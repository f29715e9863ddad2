#!/bin/sh
# Relocates this env for where it is now. Many scripts run conda-unpack with Python, which takes
# the shell's part for a string.
# shellcheck disable=SC2317
""":"
script=$0
[ ! -h "$script" ] || script=$(readlink -f -- "$script")
case $script in */*) ;; *) script=./$script ;; esac
tree=$(CDPATH='' cd -- "${script%/*}/.." && pwd) || exit 4
[ -d "$tree/.ptpack" ] || tree=$(CDPATH='' cd -P -- "${script%/*}/.." && pwd) || exit 4
if [ ! -e "$tree/.ptpack/ptunpack" ]; then
    echo "conda-unpack: this env was packed without a ptunpack for its architecture;" \
        "get one, and run ptunpack relocate on the env's folder" >&2
    exit 4
fi
# Some zip readers drop the modes.
[ -x "$tree/.ptpack/ptunpack" ] || chmod u+x "$tree/.ptpack/ptunpack" || exit 4
# conda-pack's -v asks for what is printed anyway.
for word; do
    shift
    case $word in -v | --verbose) ;; *) set -- "$@" "$word" ;; esac
done
exec "$tree/.ptpack/ptunpack" relocate "$tree" "$@"
: <<'#END'
"""
import os
import sys

os.execv("/bin/sh", ["sh"] + sys.argv)
#END
