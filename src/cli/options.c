#include "options.h"

#include "args.h"

#define FLAG(field) PT_OPTION_FLAG, offsetof(struct pt_args, field), NULL
#define TEXT(field, value) PT_OPTION_TEXT, offsetof(struct pt_args, field), value
#define LIST(field, value) PT_OPTION_LIST, offsetof(struct pt_args, field), value

enum {
    JUDGING = PT_CMD_PACK | PT_CMD_CHECK,
    READING_ENVS = JUDGING | PT_CMD_DIFF,
    UNPACKING = PT_CMD_UNPACK | PT_CMD_RUN,
    JUDGING_HOST = UNPACKING | PT_CMD_CHECK_HOST,
    ALL = (PT_CMD_TRY << 1) - 1,
};

// clang-format off
const struct pt_option pt_options[] = {
    { "prefix", 'p', TEXT(env_path, "PATH"), JUDGING | PT_CMD_TRACE, "the env at PATH" },
    { "name", 'n', TEXT(env_name, "NAME"), JUDGING | PT_CMD_TRACE, "the conda env called NAME" },
    { "project", 0, TEXT(env.project, "DIR"), READING_ENVS | PT_CMD_TRACE,
      "bring the code in DIR along; its env is the default" },
    { "as", 0, TEXT(env.name, "NAME"), JUDGING, "call the bundle NAME (default: the folder's)" },
    { "output", 'o', TEXT(output, "FILE"), PT_CMD_PACK,
      "write FILE, or - for a pipe (default NAME.tar.zst)" },
    { "output", 'o', TEXT(output, "FILE"), PT_CMD_TRACE,
      "write the trace to FILE (default NAME.trace.json)" },

    { "target", 0, TEXT(target.target, "TARGET"), JUDGING,
      "a preset such as centos7, a profile, or a root folder" },
    { "target", 0, TEXT(target.target, "ROOT"), PT_CMD_TRY, "run on the system in this folder" },
    { "bind", 0, LIST(binds, "PATH"), PT_CMD_TRY, "show this input too, read-only; repeatable" },
    { "target-glibc", 0, TEXT(target.glibc, "VERSION"), JUDGING, "the cluster's glibc, as 2.17" },
    { "target-glibcxx", 0, TEXT(target.glibcxx, "VERSION"), JUDGING, "its libstdc++, as 3.4.19" },
    { "target-arch", 0, TEXT(target.arch, "ARCH"), JUDGING, "x86_64 or aarch64" },
    { "target-gpu", 0, LIST(target.gpus, "GPU"), JUDGING, "v100, sm_70, gfx906; repeatable" },
    { "target-driver", 0, TEXT(target.driver, "VERSION"), JUDGING,
      "its NVIDIA driver, as 525.60.13" },
    { "allow", 0, LIST(policy.allow, "PACKAGE|GLOB"), JUDGING | JUDGING_HOST | PT_CMD_TRY,
      "waive errors in a package or, with a /, in paths" },
    { "trace", 0, LIST(traces, "FILE"), READING_ENVS,
      "judge what this run used too; repeatable" },
    { "allow-unloaded", 0, FLAG(policy.allow_unloaded), JUDGING,
      "waive errors in files that no trace loaded" },
    { "provided", 0, LIST(policy.provided, "SONAME-GLOB"),
      READING_ENVS | JUDGING_HOST | PT_CMD_TRY,
      "the cluster supplies this library" },
    { "strict", 0, FLAG(policy.strict), JUDGING | PT_CMD_CHECK_HOST, "warnings are errors" },

    { "vendor", 0, PT_OPTION_VENDOR, 0, "SONAME-GLOB", READING_ENVS,
      "bring libraries from outside the env along" },
    { "carry-glibc", 0, PT_OPTION_CARRY_GLIBC, 0, "ROOT", READING_ENVS,
      "bring this machine's glibc along, or ROOT's" },
    { "add", 0, LIST(env.added, "PATH[=PLACE]"), READING_ENVS,
      "bring PATH along, at PLACE (default opt/NAME)" },
    { "exclude", 0, PT_OPTION_EXCLUDE, 0, "GLOB", READING_ENVS, "leave out matching paths" },
    { "include", 0, PT_OPTION_INCLUDE, 0, "GLOB", READING_ENVS, "undo an earlier --exclude" },
    { "env", 0, LIST(variables, "KEY=VALUE"), READING_ENVS,
      "set on activation; {prefix} is the env's path" },

    { "format", 0, TEXT(format, "FORMAT"), PT_CMD_PACK,
      "tar.zst, run, tar, tar.{gz,bz2,xz}, zip, squashfs" },
    { "compress-level", 0, TEXT(compress_level, "N"), PT_CMD_PACK,
      "up to 19, or 9 for exports (default 3)" },
    { "arcroot", 0, TEXT(arcroot, "PATH"), PT_CMD_PACK, "the folder that an export's files lie in" },
    { "zip-symlinks", 0, FLAG(zip_symlinks), PT_CMD_PACK, "a zip holds symlinks, not copies" },
    { "no-zip-64", 0, FLAG(no_zip64), PT_CMD_PACK, "a zip does without the ZIP64 extensions" },
    { "base", 0, TEXT(base, "BUNDLE"), PT_CMD_PACK, "write a delta: only what BUNDLE lacks" },
    { "base", 0, TEXT(base, "DIR"), UNPACKING, "the unpacked env that a delta builds on" },
    { "sign", 0, TEXT(sign, "KEY"), PT_CMD_PACK, "sign with this private Ed25519 key" },
    { "trust", 0, TEXT(trust, "PUBKEY"), ALL & ~(PT_CMD_TARGETS | PT_CMD_PROBE | PT_CMD_TRACE),
      "refuse what this key has not signed" },
    { "dest-prefix", 'd', TEXT(dest_prefix, "PATH"), PT_CMD_PACK | PT_CMD_UNPACK | PT_CMD_RELOCATE,
      "the path at which the env will be seen" },
    { "map", 0, LIST(maps, "OLD=NEW"), JUDGING_HOST | PT_CMD_RELOCATE,
      "an outside folder's place on this machine" },
    { "touch", 0, FLAG(touch), UNPACKING, "give the files today's time" },
    { "share", 0, FLAG(share), PT_CMD_PACK | PT_CMD_UNPACK | PT_CMD_RELOCATE,
      "let the group read and run whatever you can" },
    { "dir", 0, TEXT(dir, "DIR"), PT_CMD_RUN, "unpack under DIR (default: under $TMPDIR)" },
    { "no-hooks", 0, FLAG(no_hooks), PT_CMD_RUN | PT_CMD_TRACE | PT_CMD_TRY,
      "skip the env's activation hooks" },

    { "json", 0, FLAG(json),
      PT_CMD_CHECK | PT_CMD_INFO | PT_CMD_DIFF | PT_CMD_TARGETS | PT_CMD_CHECK_HOST | PT_CMD_PROBE,
      "print JSON" },
    { "quick", 0, FLAG(quick), PT_CMD_CHECK | PT_CMD_CHECK_HOST, "skip a bundle's checksums" },
    { "files", 0, FLAG(files), PT_CMD_INFO | PT_CMD_DIFF, "list the files" },
    { "sbom", 0, FLAG(sbom), PT_CMD_INFO, "print the packages as CycloneDX JSON" },

    { "force", 'f', FLAG(force), PT_CMD_PACK, "replace the output, or make its folder" },
    { "force", 'f', FLAG(force), PT_CMD_TRACE, "replace a FILE that is not a trace" },
    { "force", 'f', FLAG(force), PT_CMD_UNPACK, "replace our DEST; added and edited files are kept" },
    { "quiet", 'q', FLAG(quiet), ALL, "no progress, notes or summary" },
    { "n-threads", 'j', TEXT(threads, "N"), ALL, "use N threads (default, and -1: all CPUs)" },
    { "ignore-missing-files", 0, PT_OPTION_IGNORED, 0, NULL, PT_CMD_PACK,
      "conda-pack's; changes nothing" },
    { "ignore-editable-packages", 0, PT_OPTION_IGNORED, 0, NULL, PT_CMD_PACK, "likewise" },
    { "help", 'h', FLAG(help), ALL, "print this; after a command, its own options" },
    { "version", 0, FLAG(version), ALL, "print the version" },
    { 0 },
};
// clang-format on
