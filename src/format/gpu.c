#include "ptpack/format/gpu.h"

static const char *const role_names[] = {
    [PT_GPU_LIBRARY] = "library",
    [PT_GPU_PYTHON_EXTENSION] = "python-extension",
    [PT_GPU_TORCH_EXTENSION] = "torch-extension",
    [PT_GPU_DRIVER_PART] = "driver-part",
};

static bool same_images(const pt_strings *a, const pt_strings *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = pt_equal(a->items[i], b->items[i]);
    return same;
}

void pt_gpu_code_add(struct pt_arena *arena, struct pt_gpu_code *code, const pt_strings *images)
{
    pt_each(unit, &code->units) {
        if (same_images(&unit->images, images)) {
            unit->count++;
            return;
        }
    }
    struct pt_gpu_unit *unit = pt_append(arena, &code->units);
    unit->count = 1;
    pt_each(image, images)
        pt_push(arena, &unit->images, pt_strdup(arena, *image));
}

static void set_package(json_t *json, const struct pt_package *package)
{
    if (package)
        json_object_set_new(json, "package", pt_package_to_json(package));
}

static json_t *file_to_json(const struct pt_gpu_file *file)
{
    json_t *json = json_object(), *units = json_array();
    pt_json_set_text(json, "path", file->path);
    set_package(json, file->package);
    pt_json_set_text(json, "role", role_names[file->role]);
    pt_json_set_text(json, "cuda", file->code.cuda);
    pt_json_set_text(json, "rocm", file->code.rocm);
    pt_json_set_text(json, "unread", file->code.unread);
    pt_each(unit, &file->code.units)
        json_array_append_new(units, json_pack("{so sI}", "images", pt_json_texts(&unit->images),
                                               "count", (json_int_t)unit->count));
    json_object_set_new(json, "units", units);
    return json;
}

static json_t *torch_to_json(const struct pt_torch *torch)
{
    if (!torch->version)
        return json_null();
    json_t *json = json_object();
    pt_json_set_text(json, "version", torch->version);
    pt_json_set_text(json, "file", torch->file);
    set_package(json, torch->package);
    pt_json_set_text(json, "cuda", torch->cuda);
    pt_json_set_text(json, "rocm", torch->rocm);
    pt_json_set_text(json, "cxx_abi", torch->cxx_abi);
    return json;
}

json_t *pt_gpu_stack_to_json(const struct pt_gpu_stack *stack)
{
    json_t *files = json_array();
    pt_each(file, &stack->files)
        json_array_append_new(files, file_to_json(file));
    return json_pack("{so so}", "torch", torch_to_json(&stack->torch), "files", files);
}

static bool read_file(struct pt_arena *arena, const json_t *json, struct pt_gpu_file *file)
{
    file->path = pt_json_get_text(arena, json, "path");
    file->package = pt_package_from_json(arena, json_object_get(json, "package"));
    for (size_t i = 0; i < PT_COUNT(role_names); i++)
        if (pt_equal(json_string_value(json_object_get(json, "role")), role_names[i]))
            file->role = (enum pt_gpu_role)i;
    file->code.cuda = pt_json_get_text(arena, json, "cuda");
    file->code.rocm = pt_json_get_text(arena, json, "rocm");
    file->code.unread = pt_json_get_text(arena, json, "unread");
    const json_t *units = json_object_get(json, "units"), *item;
    size_t i;
    json_array_foreach(units, i, item) {
        struct pt_gpu_unit *unit = pt_append(arena, &file->code.units);
        unit->images = pt_json_get_texts(arena, item, "images");
        if (!unit->images.count || !pt_json_get_size(item, "count", &unit->count))
            return false;
    }
    return file->path != NULL;
}

static struct pt_torch read_torch(struct pt_arena *arena, const json_t *json)
{
    const struct pt_torch torch = {
        .version = pt_json_get_text(arena, json, "version"),
        .file = pt_json_get_text(arena, json, "file"),
        .package = pt_package_from_json(arena, json_object_get(json, "package")),
        .cuda = pt_json_get_text(arena, json, "cuda"),
        .rocm = pt_json_get_text(arena, json, "rocm"),
        .cxx_abi = pt_json_get_text(arena, json, "cxx_abi"),
    };
    return torch.version && torch.file ? torch : (struct pt_torch){ 0 };
}

bool pt_gpu_stack_from_json(struct pt_arena *arena, const json_t *json, struct pt_gpu_stack *stack,
                            struct pt_error *err)
{
    *stack = (struct pt_gpu_stack){ .torch = read_torch(arena, json_object_get(json, "torch")) };
    const json_t *files = json_object_get(json, "files"), *item;
    size_t i;
    json_array_foreach(files, i, item)
        if (!read_file(arena, item, pt_append(arena, &stack->files)))
            return pt_fail(err, PT_DAMAGED, "GPU file %zu is malformed", i + 1);
    return true;
}
