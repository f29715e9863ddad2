#include "ptpack/format/project.h"

static bool is_project(const struct pt_root *root)
{
    return root->kind == PT_ROOT_EDITABLE && pt_equal(root->place, PT_PROJECT_PLACE);
}

struct pt_root *pt_project_root(const pt_roots *roots)
{
    pt_each(root, roots)
        if (is_project(*root))
            return *root;
    return NULL;
}

const char *pt_root_title(const struct pt_root *root)
{
    return is_project(root) ? "project" : pt_root_kind_name(root->kind);
}
