#include "ptpack/model/needs.h"

#include <string.h>

#include "ptpack/model/libraries.h"
#include "ptpack/util/path.h"
#include "ptpack/util/table.h"

bool pt_link_relies_on_namesake(const struct pt_link *link)
{
    if (link->provider || !link->namesake || link->obstacle || pt_is_compiler_runtime(link->name) ||
        pt_is_glibc_library(link->name))
        return false;
    bool is_named_by_file = link->search != PT_SEARCH_DEFAULT && link->search != PT_SEARCH_VARIABLE;
    return !link->laptop_path || (link->is_dlopened && !is_named_by_file);
}

/*
 * A packaged plug-in for a library that this laptop's cache happens to list, such as UCX's for
 * /usr/local/cuda: nobody chose that copy, and nothing in the env links to the plug-in.
 */
static bool is_met_by_chance(const struct pt_object *object, const struct pt_link *link)
{
    return link->search == PT_SEARCH_DEFAULT && !object->is_built_here &&
           object->load == PT_ROLE_LIBRARY;
}

bool pt_link_is_vital(const struct pt_object *object, const struct pt_link *link)
{
    if (pt_is_driver_library(link->name))
        return false;
    if (object->load == PT_ROLE_PYTHON)
        return true;
    if (!link->laptop_path || pt_link_relies_on_namesake(link))
        return false;
    if (link->is_private)
        return !is_met_by_chance(object, link);
    return object->is_built_here && !pt_is_manylinux_library(link->name);
}

static void ask(struct pt_arena *arena, struct pt_table *asked, pt_strings *list, const char *name)
{
    if (!name || pt_table_get(asked, name))
        return;
    pt_table_put(arena, asked, name, name);
    pt_push(arena, list, name);
}

struct pt_questions pt_needs_questions(struct pt_arena *arena, const struct pt_needs *needs)
{
    struct pt_questions questions = { 0 };
    struct pt_table libraries = { 0 }, copies = { 0 }, programs = { 0 };
    pt_each(object, &needs->objects) {
        ask(arena, &programs, &questions.programs, (*object)->interpreter);
        pt_each(link, &(*object)->links) {
            bool may_come_from_host =
                !link->provider || link->search == PT_SEARCH_RUNPATH || link->outside_folders.count;
            if (may_come_from_host && !strchr(link->name, '/'))
                ask(arena, &libraries, &questions.libraries, link->name);
            if (*link->name == '/' && !link->provider)
                ask(arena, &copies, &questions.copies, link->name);
            pt_each(folder, &link->outside_folders)
                if (!link->provider && !pt_is_glibc_library(link->name))
                    ask(arena, &copies, &questions.copies,
                        pt_path_join(arena, *folder, link->name));
        }
    }
    pt_each(shebang, &needs->shebangs)
        ask(arena, &programs, &questions.programs, shebang->program);
    return questions;
}
