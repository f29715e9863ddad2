#include "questions.h"

#include <string.h>

#include "ptpack/loader/vital.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/util/path.h"
#include "ptpack/util/table.h"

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
            bool may_come_from_host = !link->provider || pt_link_yields_to_library_path(link) ||
                                      link->outside_folders.count || link->variant;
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
    pt_each(opened, &needs->traced.opened) {
        if (*opened->link.name == '/')
            ask(arena, &copies, &questions.copies, opened->link.name);
        else
            ask(arena, &libraries, &questions.libraries, opened->link.name);
    }
    pt_each(program, &needs->traced.programs) {
        ask(arena, &programs, &questions.programs, program->path);
        ask(arena, &programs, &questions.programs, pt_path_name(program->path));
    }
    return questions;
}
