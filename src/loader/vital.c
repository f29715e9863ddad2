#include "ptpack/loader/vital.h"

#include "ptpack/platform/libraries.h"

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

bool pt_link_yields_to_library_path(const struct pt_link *link)
{
    return link->search == PT_SEARCH_RUNPATH || link->search == PT_SEARCH_VARIABLE;
}
