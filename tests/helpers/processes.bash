# Waiting for a background process to get somewhere, however long that takes it.

# eventually COMMAND...: until it succeeds, or a minute has passed.
eventually() {
    for _ in {1..1200}; do
        "$@" && return
        sleep 0.05
    done
    return 1
}

# has_open PID PATTERN: it has become ptunpack, and the pattern matches among its descriptors.
has_open() {
    [[ /proc/$1/exe -ef $(type -P ptunpack) && $(readlink "/proc/$1"/fd/*) == *$2* ]]
}
