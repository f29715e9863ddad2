#include "gpu.h"

#include <stdlib.h>
#include <string.h>

#include "kpack.h"
#include "ptpack/elf/fatbin.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/scan/scan.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"
#include "torch.h"

struct reading {
    const struct pt_env *env;
    struct pt_arena *arena;
    PT_VEC(struct pt_file *) files;
    struct pt_gpu_code *code; /* of each file */
};

/* "6.4" for ("libamdhip64.so.6.4.60401", "libamdhip64"), also under a wheel's "libNAME-HASH". */
static const char *version_in_name(struct pt_arena *arena, const char *name, const char *library)
{
    const char *suffix = name && pt_starts_with(name, library) ? strstr(name, ".so.") : NULL;
    if (!suffix || !strchr(".-", name[strlen(library)]))
        return NULL;
    pt_strings numbers = pt_split(arena, suffix + strlen(".so."), '.');
    numbers.count = PT_MIN(numbers.count, 2);
    return strtol(numbers.items[0], NULL, 10) > 0 ? pt_join(arena, &numbers, ".") : NULL;
}

/* The version of a runtime that the file is, or links to. */
static const char *runtime_of(struct pt_arena *arena, const struct pt_file *file,
                              const char *library)
{
    const char *version = version_in_name(arena, pt_path_name(file->entry.path), library);
    pt_each(name, &file->elf_as_shipped->needed)
        version = version ? version : version_in_name(arena, pt_path_name(*name), library);
    /* Every CUDA 11 has the SONAME libcudart.so.11.0. */
    return pt_equal(version, "11.0") ? "11" : version;
}

static bool imports_any(const struct pt_elf_facts *elf, const char *const *starts)
{
    pt_each(import, &elf->imports)
        for (const char *const *start = starts; *start; start++)
            if (pt_starts_with(import->name, *start))
                return true;
    return false;
}

static bool read_code(void *context, size_t index, struct pt_error *err)
{
    const struct reading *reading = context;
    const struct pt_file *file = reading->files.items[index];
    pt_auto(fd) int fd = open(file->source, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return pt_fail_errno(err, "reading %s", file->source);
    struct pt_gpu_code code = { 0 };
    struct pt_kpack_reference kpack = { 0 };
    if (!pt_fatbin_read(reading->arena, fd, &code, &kpack, err))
        return pt_wrap(err, "%s", file->source);
    if (kpack.is_split)
        pt_scan_kpack(reading->env, file, &kpack, &code);
    /* The runtime is what tests the driver; the images can only add its minor version. */
    const char *runtime = runtime_of(reading->arena, file, "libcudart");
    if (runtime && (!code.cuda || strtol(runtime, NULL, 10) != strtol(code.cuda, NULL, 10)))
        code.cuda = runtime;
    code.rocm = runtime_of(reading->arena, file, "libamdhip64");
    static const char *const registrars[] = { "__cudaRegisterFatBinary", "__hipRegisterFatBinary",
                                              NULL };
    if ((code.cuda || code.rocm) && !code.units.count && !code.unread &&
        imports_any(file->elf_as_shipped, registrars))
        code.unread = "it registers kernels, but has no section that lists them";
    reading->code[index] = code;
    return true;
}

static bool is_torch_library(const char *name)
{
    return pt_starts_with(name, "libc10") || pt_starts_with(name, "libtorch_") ||
           pt_equal(name, "libtorch.so");
}

static enum pt_gpu_role role_of(const struct pt_file *file, const struct pt_torch *torch)
{
    static const char *const namespaces[] = { "_ZN3c10",   "_ZNK3c10",   "_ZN2at", "_ZNK2at",
                                              "_ZN5torch", "_ZNK5torch", NULL };
    if (is_torch_library(pt_path_name(file->entry.path)) ||
        (file->package && file->package == torch->package))
        return PT_GPU_LIBRARY;
    bool uses_torch = imports_any(file->elf_as_shipped, namespaces);
    pt_each(name, &file->elf_as_shipped->needed)
        uses_torch |= is_torch_library(pt_path_name(*name));
    if (uses_torch)
        return PT_GPU_TORCH_EXTENSION;
    return file->elf_as_shipped->is_python_extension ? PT_GPU_PYTHON_EXTENSION : PT_GPU_LIBRARY;
}

static bool searches_stubs(const struct reading *reading)
{
    pt_each(file, &reading->files) {
        const struct pt_elf_facts *elf = (*file)->elf_as_shipped;
        const char *path = elf->runpath.text ? elf->runpath.text : elf->rpath.text;
        if (path && strstr(path, "/stubs"))
            return true;
    }
    return false;
}

/* A stub is harmless in a folder of its own, unless it has the SONAME and some file looks there. */
static bool could_shadow(const struct pt_file *file, const struct reading *reading)
{
    const char *path = file->entry.path, *name = pt_path_name(path);
    if (!strstr(name, ".so") || !pt_is_driver_library(name))
        return false;
    bool is_among_stubs = strstr(path, "/stubs/") || pt_starts_with(path, "stubs/");
    return !is_among_stubs || (strstr(name, ".so.") && searches_stubs(reading));
}

static void add_driver_parts(const struct pt_env *env, const struct reading *reading,
                             struct pt_gpu_stack *stack)
{
    struct pt_table seen = { 0 };
    pt_each(file, &env->files) {
        if ((!(*file)->elf_as_shipped && !(*file)->entry.link) || !could_shadow(*file, reading))
            continue;
        const struct pt_file *real = pt_env_resolve(env, env->arena, (*file)->entry.path, NULL);
        if (!real || !real->elf_as_shipped || pt_table_get(&seen, real->entry.path))
            continue;
        pt_table_put(env->arena, &seen, real->entry.path, real);
        pt_push(env->arena, &stack->files,
                (struct pt_gpu_file){ .path = (*file)->entry.path,
                                      .package = (*file)->package,
                                      .role = PT_GPU_DRIVER_PART });
    }
}

/* Such as UCX's for CUDA, in an env for CPUs: without its runtime it never loads. */
static bool is_idle_plug_in(const struct pt_env *env, const struct pt_file *file)
{
    const char *path = file->entry.path, *runtime = NULL;
    pt_each(name, &file->elf_as_shipped->needed)
        if (pt_starts_with(*name, "libcudart.so"))
            runtime = *name;
    return runtime && pt_package_is_published(file->package) && pt_glob_match("lib/*/*", path) &&
           !pt_starts_with(path, "lib/python") &&
           !pt_env_find(env, pt_path_join(env->arena, "lib", runtime));
}

bool pt_scan_gpu(struct pt_env *env, struct pt_gpu_stack *stack, struct pt_error *err)
{
    *stack = (struct pt_gpu_stack){ 0 };
    if (!pt_scan_torch(env, &stack->torch, err))
        return false;
    struct reading reading = { .env = env, .arena = env->arena };
    pt_each(file, &env->files)
        if ((*file)->elf_as_shipped && (*file)->source && pt_scan_is_loadable(env, *file) &&
            !pt_is_driver_library(pt_path_name((*file)->entry.path)))
            pt_push(env->arena, &reading.files, *file);
    reading.code = pt_alloc(env->arena, reading.files.count * sizeof *reading.code);
    if (!pt_parallel(reading.files.count, read_code, &reading, err))
        return false;
    pt_each(file, &reading.files) {
        const struct pt_gpu_code *code = &reading.code[file - reading.files.items];
        if ((code->units.count || code->unread || code->cuda || code->rocm) &&
            !is_idle_plug_in(env, *file))
            pt_push(env->arena, &stack->files,
                    (struct pt_gpu_file){ (*file)->entry.path, (*file)->package,
                                          role_of(*file, &stack->torch), *code });
    }
    add_driver_parts(env, &reading, stack);
    return true;
}
