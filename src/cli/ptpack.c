#include <malloc.h>

#include "program.h"

static const struct pt_command commands[] = {
    { "pack", PT_CMD_PACK, pt_command_pack, 0, 1, "[pack] [ENV | -p PATH | -n NAME] [-o FILE]",
      "judge the env (default: the active one) and write a bundle", false,
      "prefix name project output target allow vendor carry-glibc exclude force" },
    { "update", PT_CMD_UPDATE, pt_command_update, 1, 1, "update OLD [-o NEW]",
      "pack again as OLD was packed, and write only the differences", false,
      "output target allow full sign force" },
    { "check", PT_CMD_CHECK, pt_command_check, 0, 1, "check [ENV | BUNDLE]",
      "say whether the target can run it or, with none, what it needs", false,
      "prefix name project target target-glibc target-gpu trace json" },
    { "trace", PT_CMD_TRACE, pt_command_trace, 0, 1, "trace [ENV] [-o FILE] -- COMMAND...",
      "run it in the env, and record what it uses; its own failures give 125", true,
      "prefix name project output" },
    { "try", PT_CMD_TRY, pt_command_try, 1, 1,
      "try BUNDLE [--target ROOT] [--bind PATH]... -- COMMAND...",
      "run it in a sandbox, as the cluster would; its own failures give 125", true, "target bind" },
    { "info", PT_CMD_INFO, pt_command_info, 1, 1, "info BUNDLE", "describe a bundle", false,
      "json files sbom" },
    { "diff", PT_CMD_DIFF, pt_command_diff, 2, 2, "diff OLD NEW", "compare bundles or envs", false,
      "json files" },
    { "targets", PT_CMD_TARGETS, pt_command_targets, 0, 0, "targets", "list --target's presets",
      false, "json" },
};

static const struct pt_program ptpack = {
    .name = "ptpack",
    .purpose = "Pack a conda env or venv for a cluster, and learn first whether it will run there.",
    .commands = commands,
    .command_count = PT_COUNT(commands),
    .other_program = "ptunpack",
    .other_commands = "unpack rollback probe relocate verify run list clean",
    .examples = "  ptpack -n torch --target centos7       refuse, or write torch.tar.zst\n"
                "  ptpack --project ~/sim                 the code with its .venv or pixi env\n"
                "  ptpack update torch.tar.zst            what has changed since, as patches\n"
                "  ptpack check --target-glibc 2.17       judge the active env\n"
                "  ptpack .venv --carry-glibc -o env.run  one file that brings its own glibc\n"
                "  ptpack -o - | ssh cluster ./ptunpack - env\n",
};

int main(int argc, char **argv)
{
    /* Threads' heaps would otherwise grow by a system call for each page. */
    mallopt(M_TOP_PAD, 32 << 20);
    /* Freeing a parsed record fills the fast bins, and merging them later misses the cache. */
    mallopt(M_MXFAST, 0);
    return pt_program_main(&ptpack, argc, argv);
}
