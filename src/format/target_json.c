/* A target as ptpack writes it. What people write by hand is tidied first, by target/profile.c. */
#include "ptpack/format/layout.h"
#include "ptpack/format/target.h"

/* In the order of enum pt_figure's bits. */
static const char *const figure_names[] = { "glibc",  "glibcxx", "cxxabi",
                                            "libgcc", "kernel",  "driver" };

static json_t *libraries_to_json(const pt_target_libraries *libraries)
{
    json_t *all = json_array();
    pt_each(library, libraries) {
        json_t *json = json_object();
        pt_json_set_text(json, "soname", library->soname);
        pt_json_set_text(json, "path", library->path);
        pt_json_set_text(json, "release", library->release);
        if (library->is_read)
            json_object_set_new(json, "versions", pt_json_texts(&library->versions));
        pt_json_set_texts(json, "needed", &library->needed);
        pt_json_set_texts(json, "symbols", &library->symbols);
        json_array_append_new(all, json);
    }
    return all;
}

static void set_lists(json_t *json, const struct pt_target *target)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_strings unverified = { 0 }, present = { 0 }, absent = { 0 };
    for (size_t i = 0; i < PT_COUNT(figure_names); i++)
        if (target->unverified & 1u << i)
            pt_push(arena, &unverified, figure_names[i]);
    pt_each(program, &target->programs)
        pt_push(arena, program->present ? &present : &absent, program->name);
    json_object_set_new(json, "gpus", pt_json_texts(&target->gpus));
    pt_json_set_texts(json, "assumptions", &target->assumptions);
    pt_json_set_texts(json, "unverified", &unverified);
    pt_json_set_texts(json, "programs", &present);
    pt_json_set_texts(json, "absent_programs", &absent);
    json_object_set_new(json, "libraries", libraries_to_json(&target->libraries));
}

static json_t *count_or_null(uint64_t count)
{
    return count ? json_integer((json_int_t)count) : json_null();
}

json_t *pt_target_to_json(const struct pt_target *target)
{
    const char *libc = target->is_musl ? "musl" : target->glibc ? "glibc" : NULL;
    json_t *json = json_pack(
        "{si so sb so so so so so so so so so so}", "format", PT_FORMAT_VERSION, "name",
        pt_json_text(target->label), "probed", target->probed, "arch", pt_json_text(target->arch),
        "libc", pt_json_text(libc), "glibc", pt_json_text(target->glibc), "glibcxx",
        pt_json_text(target->glibcxx), "cxxabi", pt_json_text(target->cxxabi), "libgcc",
        pt_json_text(target->libgcc), "kernel", pt_json_text(target->kernel), "cpu_level",
        count_or_null(target->cpu_level), "page_size", count_or_null(target->page_size), "driver",
        pt_json_text(target->driver));
    pt_json_set_text(json, "updated_glibcxx", target->updated_glibcxx);
    if (target->lenient_loader)
        json_object_set_new(json, "lenient_loader", json_true());
    set_lists(json, target);
    return json;
}

static bool read_libraries(struct pt_arena *arena, const json_t *all, struct pt_target *target,
                           struct pt_error *err)
{
    const json_t *json;
    size_t i;
    json_array_foreach(all, i, json) {
        struct pt_target_library library = {
            .soname = pt_json_as_text(arena, json_is_object(json) ? json_object_get(json, "soname")
                                                                  : json),
            .path = pt_json_get_text(arena, json, "path"),
            .release = pt_json_get_text(arena, json, "release"),
            .is_read = json_is_array(json_object_get(json, "versions")),
            .versions = pt_json_get_texts(arena, json, "versions"),
            .needed = pt_json_get_texts(arena, json, "needed"),
            .symbols = pt_json_get_texts(arena, json, "symbols"),
        };
        if (!library.soname)
            return pt_fail(err, PT_DAMAGED, "item %zu of \"libraries\" has no \"soname\"", i + 1);
        pt_strings_sort(&library.symbols);
        pt_push(arena, &target->libraries, library);
    }
    return true;
}

static void read_programs(struct pt_arena *arena, const json_t *json, const char *key, bool present,
                          struct pt_target *target)
{
    pt_strings names = pt_json_get_texts(arena, json, key);
    pt_each(name, &names)
        pt_push(arena, &target->programs, (struct pt_target_program){ *name, present });
}

bool pt_target_from_json(struct pt_arena *arena, const json_t *json, struct pt_target *target,
                         struct pt_error *err)
{
    if (!json_is_object(json))
        return pt_fail(err, PT_DAMAGED, "the target is not a JSON object");
    const char *name = pt_json_get_text(arena, json, "name");
    *target = (struct pt_target){
        .label = name ? name : "the target",
        .probed = json_is_true(json_object_get(json, "probed")),
        .arch = pt_json_get_text(arena, json, "arch"),
        .is_musl = pt_equal(pt_json_get_text(arena, json, "libc"), "musl"),
        .glibc = pt_json_get_text(arena, json, "glibc"),
        .lenient_loader = json_is_true(json_object_get(json, "lenient_loader")),
        .glibcxx = pt_json_get_text(arena, json, "glibcxx"),
        .updated_glibcxx = pt_json_get_text(arena, json, "updated_glibcxx"),
        .cxxabi = pt_json_get_text(arena, json, "cxxabi"),
        .libgcc = pt_json_get_text(arena, json, "libgcc"),
        .kernel = pt_json_get_text(arena, json, "kernel"),
        .cpu_level = (unsigned)json_integer_value(json_object_get(json, "cpu_level")),
        .page_size = (uint64_t)json_integer_value(json_object_get(json, "page_size")),
        .driver = pt_json_get_text(arena, json, "driver"),
        .gpus = pt_json_get_texts(arena, json, "gpus"),
        .assumptions = pt_json_get_texts(arena, json, "assumptions"),
    };
    pt_strings unverified = pt_json_get_texts(arena, json, "unverified");
    for (size_t i = 0; i < PT_COUNT(figure_names); i++)
        if (pt_strings_contain(&unverified, figure_names[i]))
            target->unverified |= 1u << i;
    read_programs(arena, json, "programs", true, target);
    read_programs(arena, json, "absent_programs", false, target);
    return read_libraries(arena, json_object_get(json, "libraries"), target, err);
}
