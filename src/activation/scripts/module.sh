# shellcheck shell=sh
# For the modulefiles: sh module.sh PREFIX
# Prints "set" or "prepend", a name and a value for each variable of the env, each ended by \036.

system_path=/usr/bin:/bin
# Many hooks need bash. With --posix it reads no start-up file.
shell=/bin/sh
[ ! -x /bin/bash ] || shell='/bin/bash --posix'

# Activating in an empty environment gives the same answer when loading and when unloading.
# shellcheck disable=SC2086
exec /usr/bin/env -i PATH=$system_path HOME="${HOME-}" USER="${USER-}" \
    $shell "$1/.ptpack/shell/launch.sh" "$1" hooks awk -v system_path=":$system_path" '
    BEGIN {
        search_paths = "^(PATH|LD_LIBRARY_PATH|LIBRARY_PATH|CPATH|MANPATH|PYTHONPATH|PERL5LIB|" \
            "PKG_CONFIG_PATH|CMAKE_PREFIX_PATH|XDG_DATA_DIRS)$"
        for (name in ENVIRON) {
            value = ENVIRON[name]
            if (name != "PTPACK_PROJECT" &&
                name ~ /^(_|_?PTPACK_.*|HOME|USER|SHLVL|PWD|OLDPWD|_OLD_.*|AWKPATH|AWKLIBPATH)$/)
                continue
            # Both module systems would run the second line as a command.
            if (value ~ /\n/) {
                print "warning: a module cannot set " name ", which holds a newline" | "cat >&2"
                continue
            }
            if (name == "PATH")
                sub(system_path, "", value)
            if (name ~ search_paths)
                gsub(/^:+|:+$/, "", value)
            if (name !~ search_paths || value != "")
                printf "%s\036%s\036%s\036", name ~ search_paths ? "prepend" : "set", name, value
        }
    }'
