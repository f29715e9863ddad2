/*
 * The files of the laptop that a file may link to. This chooses what travels, before there is a set
 * of files for the loader model to judge, so it takes every copy that some host might load.
 */
#pragma once

#include "ptpack/elf/facts.h"

/* The absolute folders that the file at `source` names in its RUNPATH, or else its RPATH. */
pt_strings pt_own_search_folders(struct pt_arena *arena, const char *source,
                                 const struct pt_elf_facts *facts);
/* The files of this name in a folder and in its glibc-hwcaps folders. */
pt_strings pt_copies_in_folder(struct pt_arena *arena, const char *folder, const char *name);
/*
 * The files of this name that some host finds on the file's own search path. Sets `ends_search` if
 * every host finds one there.
 */
pt_strings pt_copies_on_search_path(struct pt_arena *arena, const char *source,
                                    const struct pt_elf_facts *facts, const char *name,
                                    bool *ends_search);
/* The files that a needed name may stand for, if it is an anchored path. */
pt_strings pt_copies_by_path(struct pt_arena *arena, const char *source,
                             const struct pt_elf_facts *facts, const char *name);
/* Each symlink, to a file or a folder, by which an absolute path leads to its file; then that file.
 */
pt_strings pt_symlink_steps(struct pt_arena *arena, const char *path);
