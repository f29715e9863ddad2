#include "tcl_scripts.h"

#include <string.h>
#include <unistd.h>

#include "ptpack/env/content.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

#define SCRIPTS_FOLDER "ptpack-tcl"

/* Appended to tkinter, so that it needs no activation. Tk's scripts are found beside Tcl's. */
#define NAMING_SCRIPTS                                                                             \
    "\n\n"                                                                                         \
    "def _ptpack_find_tcl():\n"                                                                    \
    "    # Added by ptpack: this Tcl looks for its scripts where the laptop kept them.\n"          \
    "    import os\n"                                                                              \
    "    here = os.path.dirname(os.path.abspath(__file__))\n"                                      \
    "    os.environ['TCL_LIBRARY'] = os.path.join(here, '" SCRIPTS_FOLDER "', 'tcl%s')\n"          \
    "\n\n"                                                                                         \
    "_ptpack_find_tcl()\n"

/* Where Debian, Fedora, SUSE, and a Tcl in a folder of its own keep a folder such as tcl8.6. */
static const char *find_scripts(struct pt_arena *arena, const struct pt_file *library,
                                const char *name, const char *landmark)
{
    const char *beside = pt_path_parent(arena, library->source);
    const char *const folders[] = { beside, "/usr/share/tcltk", "/usr/share", "/usr/lib64/tcl",
                                    "/usr/lib" };
    for (size_t i = 0; i < PT_COUNT(folders); i++)
        if (access(pt_format(arena, "%s/%s/%s", folders[i], name, landmark), F_OK) == 0)
            return pt_real_path(arena, pt_path_join(arena, folders[i], name));
    return NULL;
}

bool pt_carry_tcl_scripts(struct pt_env *env, struct pt_error *err)
{
    struct pt_arena *arena = env->arena;
    struct pt_file *library = NULL, *module = NULL;
    pt_env_sort_files(env);
    pt_each(each, &env->files) {
        struct pt_file *file = *each;
        if (!file->root || !file->source || file->entry.type != PT_ENTRY_FILE)
            continue;
        if (file->root->kind == PT_ROOT_VENDORED &&
            pt_glob_match("libtcl[0-9].[0-9].so*", pt_path_name(file->entry.path)))
            library = file;
        if (pt_ends_with(file->entry.path, "/tkinter/__init__.py") &&
            !strstr(file->entry.path, "-packages/"))
            module = file;
    }
    const char *text = library && module ? pt_read_text(arena, AT_FDCWD, module->source) : NULL;
    if (!text || strstr(text, SCRIPTS_FOLDER))
        return true;

    const char *version =
        pt_memdup(arena, pt_path_name(library->entry.path) + strlen("libtcl"), strlen("8.6"));
    const char *tcl = pt_format(arena, "tcl%s", version), *tk = pt_format(arena, "tk%s", version);
    const char *modules = pt_format(arena, "tcl%c", *version);
    const struct {
        const char *name;
        const char *landmark;
        const char *place;
    } parts[] = {
        { tcl, "init.tcl", tcl },
        { tk, "tk.tcl", tk },
        { modules, "8.4", modules },
        /* Debian keeps the modules here, and names the folder by its full path. */
        { pt_path_join(arena, tcl, modules), ".", pt_path_join(arena, modules, "site-tcl") },
    };
    const char *place =
        pt_path_join(arena, pt_path_parent(arena, module->entry.path), SCRIPTS_FOLDER);
    for (size_t i = 0; i < PT_COUNT(parts); i++) {
        const char *source = find_scripts(arena, library, parts[i].name, parts[i].landmark);
        if (!source && i == 0) {
            pt_warn("%s travels, but its init.tcl was not found: tkinter will not start",
                    library->source);
            return true;
        }
        if (source && !pt_env_put_tree(env, module->root,
                                       pt_path_join(arena, place, parts[i].place), source, err))
            return pt_wrap(err, "taking Tcl's scripts");
    }
    pt_file_set_text(module, pt_format(arena, "%s" NAMING_SCRIPTS, text, version));
    return true;
}
