# shellcheck shell=sh
# Source this file to undo bin/activate, also in a shell that only inherited the env.

if [ -n "${PTPACK_ACTIVE-}" ]; then
    # shellcheck source=src/activation/scripts/functions.sh
    . "$PTPACK_ACTIVE/.ptpack/shell/functions.sh"
    _ptpack_deactivate
fi
