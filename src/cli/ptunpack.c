#include <link.h>
#include <malloc.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "program.h"

static const struct pt_command commands[] = {
    { "unpack", PT_CMD_UNPACK, pt_command_unpack, 1, 2, "[unpack] BUNDLE|- [DEST]",
      "judge this host, verify, extract and relocate (default DEST: ./NAME)", false,
      "allow map trust touch share force" },
    { "update", PT_CMD_UPDATE_ENV, pt_command_update_env, 2, 2, "update BUNDLE|- ENV",
      "give ENV its next generation; running jobs keep theirs", false, "allow map trust" },
    { "rollback", PT_CMD_ROLLBACK, pt_command_rollback, 1, 1, "rollback ENV",
      "go back to the generation before the current one", false, "force" },
    { "probe", PT_CMD_PROBE, pt_command_probe, 0, 0, "probe",
      "print this host as a profile, for ptpack --target on the laptop", false, "" },
    { "check", PT_CMD_CHECK_HOST, pt_command_check_host, 1, 1, "check BUNDLE|DIR",
      "say whether this host can run it", false, "allow provided map json" },
    { "info", PT_CMD_INFO, pt_command_info, 1, 1, "info BUNDLE|DIR",
      "describe a bundle, or the one that an env was unpacked from", false, "json files sbom" },
    { "relocate", PT_CMD_RELOCATE, pt_command_relocate, 1, 1, "relocate DIR",
      "make an env work after a move, a copy or a plain tar -x", false, "dest-prefix map" },
    { "verify", PT_CMD_VERIFY, pt_command_verify, 1, 1, "verify DIR",
      "say whether every file is still as unpacked", false, "trust" },
    { "run", PT_CMD_RUN, pt_command_run, 1, 1, "run BUNDLE|DIR -- COMMAND...",
      "unpack once per node, activate, and exec; its own failures give 125", true,
      "base trust dir no-hooks" },
    { "list", PT_CMD_LIST, pt_command_list, 0, 1, "list [ENV | --dir DIR] [--json]",
      "show an env's generations or, by default, the trees that run keeps", false, "dir json" },
    { "clean", PT_CMD_CLEAN, pt_command_clean, 0, 1, "clean [ENV | --dir DIR] [--older-than DAYS]",
      "remove those of them that are no longer used", false, "dir older-than" },
};

/* The linker's name for this program's ELF header. */
extern const ElfW(Ehdr) __ehdr_start;

/* A .run file is this program with more bytes after its last, the section headers. */
static const char *own_bundle(void)
{
    const char *path = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
    uint64_t end = __ehdr_start.e_shoff + (uint64_t)__ehdr_start.e_shnum * sizeof(ElfW(Shdr));
    struct stat status;
    if (!__ehdr_start.e_shoff || stat(path, &status) < 0)
        return NULL;
    return (uint64_t)status.st_size > end ? path : NULL;
}

int main(int argc, char **argv)
{
    /* Each of malloc's arenas reserves 64 MiB, and batch systems count address space. */
    mallopt(M_ARENA_MAX, 4);
    const struct pt_program ptunpack = {
        .name = "ptunpack",
        .purpose = "Make a bundle from ptpack work at any path on this machine.",
        .commands = commands,
        .command_count = PT_COUNT(commands),
        .other_program = "ptpack, on the laptop",
        .other_commands = "pack trace try diff targets",
        .examples = "  ./ptunpack torch.tar.zst ~/envs/torch && . ~/envs/torch/bin/activate\n"
                    "  ./ptunpack update torch.update1.tar.zst ~/envs/torch\n"
                    "  ./ptunpack probe >cluster.json\n"
                    "  srun ./ptunpack run torch.tar.zst -- python train.py\n",
        .own_bundle = own_bundle(),
    };
    return pt_program_main(&ptunpack, argc, argv);
}
