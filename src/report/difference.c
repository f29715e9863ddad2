#include "ptpack/report/difference.h"

#include <string.h>
#include <sys/stat.h>

#include "ptpack/util/table.h"

static const char *package_key(struct pt_arena *arena, const struct pt_package *package)
{
    return pt_format(arena, "%s %s", package->name, pt_package_kind_name(package->kind));
}

static int compare_package_changes(const void *a, const void *b)
{
    const struct pt_package *left = pt_latest((const struct pt_package_change *)a);
    const struct pt_package *right = pt_latest((const struct pt_package_change *)b);
    int order = strcmp(left->name, right->name);
    return order ? order : (int)left->kind - (int)right->kind;
}

static void compare_packages(struct pt_arena *arena, const pt_packages *before,
                             const pt_packages *after, struct pt_difference *difference)
{
    struct pt_table unmatched = { 0 };
    pt_each(package, before)
        pt_table_put(arena, &unmatched, package_key(arena, *package), *package);
    pt_each(package, after) {
        const char *key = package_key(arena, *package);
        const struct pt_package *was = pt_table_get(&unmatched, key), *is = *package;
        pt_table_put(arena, &unmatched, key, NULL);
        if (!was || !pt_equal(was->version, is->version) || !pt_equal(was->build, is->build) ||
            was->editable != is->editable)
            pt_push(arena, &difference->packages, (struct pt_package_change){ was, is });
    }
    pt_each(package, before)
        if (pt_table_get(&unmatched, package_key(arena, *package)))
            pt_push(arena, &difference->packages, (struct pt_package_change){ *package, NULL });
    pt_sort(&difference->packages, compare_package_changes);
}

static bool is_same_file(const struct pt_entry *a, const struct pt_entry *b)
{
    if (!pt_entry_has_content(a) || !pt_entry_has_content(b))
        return a->type == b->type && pt_equal(a->link, b->link);
    return pt_digest_equal(&a->sha256, &b->sha256) && !((a->mode ^ b->mode) & S_IXUSR);
}

/* Both lists are sorted by path. */
static void compare_files(struct pt_arena *arena, const pt_entries *before, const pt_entries *after,
                          struct pt_difference *difference)
{
    size_t i = 0, j = 0;
    while (i < before->count || j < after->count) {
        int order;
        if (i == before->count)
            order = 1;
        else if (j == after->count)
            order = -1;
        else
            order = strcmp(before->items[i]->path, after->items[j]->path);
        struct pt_file_change change = { 0 };
        if (order <= 0)
            change.before = before->items[i++];
        if (order >= 0)
            change.after = after->items[j++];
        if (!change.before || !change.after || !is_same_file(change.before, change.after))
            pt_push(arena, &difference->files, change);
    }
}

static struct pt_value_change *value_of(struct pt_arena *arena, pt_value_changes *values,
                                        const char *key)
{
    pt_each(value, values)
        if (pt_equal(value->key, key))
            return value;
    struct pt_value_change *value = pt_append(arena, values);
    value->key = key;
    return value;
}

static pt_value_changes those_changed(struct pt_arena *arena, const pt_value_changes *values)
{
    pt_value_changes changed = { 0 };
    pt_each(value, values)
        if (!pt_equal(value->before, value->after))
            pt_push(arena, &changed, *value);
    return changed;
}

static pt_value_changes compare_floors(struct pt_arena *arena, const struct pt_verdict *before,
                                       const struct pt_verdict *after)
{
    pt_value_changes values = { 0 };
    pt_each(floor, &before->floor)
        value_of(arena, &values, floor->key)->before = floor->value;
    pt_each(floor, &after->floor) {
        struct pt_value_change *value = value_of(arena, &values, floor->key);
        value->after = floor->value;
        value->set_by = floor->set_by;
    }
    return those_changed(arena, &values);
}

static const char *variable_name(struct pt_arena *arena, const char *assignment)
{
    return pt_memdup(arena, assignment, strcspn(assignment, "="));
}

static const char *variable_value(const char *assignment)
{
    const char *equals = strchr(assignment, '=');
    return equals ? equals + 1 : "";
}

static pt_value_changes compare_variables(struct pt_arena *arena, const pt_strings *before,
                                          const pt_strings *after)
{
    pt_value_changes values = { 0 };
    pt_each(variable, before)
        value_of(arena, &values, variable_name(arena, *variable))->before =
            variable_value(*variable);
    pt_each(variable, after)
        value_of(arena, &values, variable_name(arena, *variable))->after =
            variable_value(*variable);
    return those_changed(arena, &values);
}

struct pt_difference pt_compare(struct pt_arena *arena, const struct pt_snapshot *before,
                                const struct pt_snapshot *after)
{
    struct pt_difference difference = {
        .floor = compare_floors(arena, &before->verdict, &after->verdict),
        .variables = compare_variables(arena, &before->variables, &after->variables),
    };
    compare_packages(arena, &before->packages, &after->packages, &difference);
    compare_files(arena, &before->files, &after->files, &difference);
    return difference;
}

bool pt_difference_is_empty(const struct pt_difference *difference)
{
    return !difference->packages.count && !difference->files.count && !difference->floor.count &&
           !difference->variables.count;
}

enum pt_change pt_change_between(const void *before, const void *after)
{
    if (!before)
        return PT_ADDED;
    return after ? PT_CHANGED : PT_REMOVED;
}

const char *pt_change_name(enum pt_change change)
{
    static const char *const names[] = {
        [PT_ADDED] = "added", [PT_REMOVED] = "removed", [PT_CHANGED] = "changed"
    };
    return names[change];
}

uint64_t pt_difference_bytes(const struct pt_difference *difference, enum pt_change kind)
{
    uint64_t bytes = 0;
    pt_each(change, &difference->files)
        if (pt_change_of(change) == kind && pt_entry_has_content(pt_latest(change)))
            bytes += pt_latest(change)->size;
    return bytes;
}

static json_t *package_change_to_json(const struct pt_package_change *change)
{
    const struct pt_package *package = pt_latest(change);
    if (pt_change_of(change) != PT_CHANGED)
        return pt_package_to_json(package);
    return json_pack("{ss so so so}", "kind", pt_package_kind_name(package->kind), "name",
                     pt_json_text(package->name), "old", pt_package_to_json(change->before), "new",
                     pt_package_to_json(change->after));
}

static json_t *values_to_json(const pt_value_changes *values)
{
    json_t *json = json_object();
    pt_each(value, values) {
        json_t *change = json_pack("{so so}", "old", pt_json_text(value->before), "new",
                                   pt_json_text(value->after));
        pt_json_set_texts(change, "set_by", &value->set_by);
        json_object_set_new(json, value->key, change);
    }
    return json;
}

json_t *pt_difference_to_json(const struct pt_difference *difference)
{
    json_t *packages = json_object(), *files = json_object(), *bytes = json_object();
    for (enum pt_change kind = PT_ADDED; kind < PT_CHANGE_KINDS; kind++) {
        json_t *package_list = json_array(), *paths = json_array();
        pt_each(change, &difference->packages)
            if (pt_change_of(change) == kind)
                json_array_append_new(package_list, package_change_to_json(change));
        pt_each(change, &difference->files)
            if (pt_change_of(change) == kind)
                json_array_append_new(paths, pt_json_text(pt_latest(change)->path));
        json_object_set_new(packages, pt_change_name(kind), package_list);
        json_object_set_new(files, pt_change_name(kind), paths);
        json_object_set_new(bytes, pt_change_name(kind),
                            json_integer((json_int_t)pt_difference_bytes(difference, kind)));
    }
    return json_pack("{sb so so so so so}", "same", pt_difference_is_empty(difference), "packages",
                     packages, "files", files, "bytes", bytes, "floor",
                     values_to_json(&difference->floor), "variables",
                     values_to_json(&difference->variables));
}
