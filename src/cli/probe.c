#include "ptpack/target/probe.h"

#include <stdio.h>

#include "commands.h"
#include "ptpack/target/profile.h"

bool pt_command_probe(const struct pt_args *args, struct pt_error *err)
{
    (void)err;
    struct pt_target *host = pt_probe_host(args->arena, NULL);
    host->label = NULL; /* elsewhere it goes by its file's name */
    pt_auto(buffer) struct pt_buffer text = { 0 };
    pt_profile_write(host, &text);
    fputs(text.bytes, stdout);
    return true;
}
