/* A run of containers, one for each source file, each a run of entries: a header and an image. */
#include <elf.h>
#include <string.h>

#include "fatbin_parsers.h"
#include "ptpack/platform/cuda.h"

#define CONTAINER_MAGIC 0xba55ed50

enum {
    CONTAINER_HEADER_SIZE = 16,
    ENTRY_HEADER_SIZE = 64, /* at least */
    KIND_PTX = 1,
    KIND_CUBIN = 2,
    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAG_SUFFIX_A = 0x100000,
    FLAG_SUFFIX_F = 0x200000,
    LARGEST_STUB = 2048,         /* a stub has about 1,450 bytes, the least kernel over 3,000 */
    LARGEST_EMPTY_IMAGE = 32768, /* headers can leave many constants in one */
    CUBINS_TO_READ = 4,
};

struct entry {
    uint64_t kind;
    unsigned major, minor, sm;
    uint64_t flags;
    uint64_t plain_size;
    struct pt_span payload;
};

struct walk {
    struct pt_arena *arena;
    struct pt_arena *scratch;
    struct pt_gpu_code *code;
    size_t containers;
    size_t cubins_read;
    bool has_empty_images;
    const char *newest_ptx;
    const char *cubin_cuda;
};

/* Reads the entry at *at, and moves on to the next. */
static bool read_entry(const struct pt_span *container, uint64_t *at, struct entry *entry)
{
    uint8_t header[ENTRY_HEADER_SIZE];
    if (!pt_span_read(container, *at, header, sizeof header))
        return false;
    uint64_t header_size = pt_little_endian(header + 4, 4), size = pt_little_endian(header + 8, 8);
    *entry = (struct entry){
        .kind = pt_little_endian(header, 2),
        .minor = (unsigned)pt_little_endian(header + 24, 2),
        .major = (unsigned)pt_little_endian(header + 26, 2),
        .sm = (unsigned)pt_little_endian(header + 28, 4),
        .flags = pt_little_endian(header + 40, 8),
        .plain_size = size,
    };
    if (entry->flags & (FLAG_LZ4 | FLAG_ZSTD))
        entry->plain_size = pt_little_endian(header + 56, 8);
    if (header_size < sizeof header ||
        !pt_span_part(container, *at + header_size, size, &entry->payload))
        return false;
    *at += header_size + size;
    bool is_image = entry->kind == KIND_PTX || entry->kind == KIND_CUBIN;
    return !is_image || (entry->sm >= 10 && entry->sm < 1000);
}

static enum pt_compression compression_of(const struct entry *entry)
{
    if (entry->flags & FLAG_ZSTD)
        return PT_COMPRESSION_ZSTD;
    return entry->flags & FLAG_LZ4 ? PT_COMPRESSION_LZ4 : PT_COMPRESSION_NONE;
}

/*
 * nvcc leaves images even for a source file with only host code. True only for one that was read
 * whole, and is plainly PTX with no entry point or a cubin with no section of code.
 */
static bool lacks_kernels(const struct entry *entry)
{
    char image[LARGEST_EMPTY_IMAGE];
    size_t size = entry->plain_size;
    if (size < SELFMAG || size > sizeof image ||
        pt_span_head(&entry->payload, compression_of(entry), image, size) != size)
        return false;
    if (entry->kind == KIND_PTX)
        return memmem(image, size, ".target", strlen(".target")) &&
               !memmem(image, size, ".entry", strlen(".entry"));
    return memcmp(image, ELFMAG, SELFMAG) == 0 &&
           memmem(image, size, ".symtab", strlen(".symtab")) &&
           !memmem(image, size, ".text.", strlen(".text."));
}

struct cubin_facts {
    const char *cuda;
    bool is_from_linker;
};

/* A small cubin has, near its start, a note that names the tool that made it. */
static struct cubin_facts read_cubin(struct pt_arena *arena, const struct entry *cubin)
{
    static const char release[] = "Cuda compilation tools, release ";
    char head[16384];
    size_t size = pt_span_head(&cubin->payload, compression_of(cubin), head, sizeof head - 1);
    head[size] = '\0';
    struct cubin_facts facts = { .is_from_linker = memmem(head, size, "nvlink", sizeof "nvlink") };
    const char *note = memmem(head, size, release, strlen(release));
    size_t digits = note ? strspn(note + strlen(release), "0123456789.") : 0;
    if (digits) {
        facts.cuda = pt_memdup(arena, note + strlen(release), digits);
    } else if (size >= sizeof(Elf64_Ehdr) && memcmp(head, ELFMAG, SELFMAG) == 0) {
        /* Before there were such notes, e_version was 124 for CUDA 12.4. */
        uint64_t version = pt_little_endian((uint8_t *)head + offsetof(Elf64_Ehdr, e_version), 4);
        if (version >= 90 && version < 130)
            facts.cuda = pt_format(arena, "%u.%u", (unsigned)version / 10, (unsigned)version % 10);
    }
    return facts;
}

/*
 * Linking puts a container of empty cubins first, for the linker's own -arch: by default sm_75,
 * or sm_52 before CUDA 13, whatever the real code is for.
 */
static bool is_link_stub(const struct walk *walk, const struct entry *entry, bool is_alone)
{
    if (walk->containers || entry->kind != KIND_CUBIN || entry->plain_size > LARGEST_STUB)
        return false;
    return (is_alone && (entry->sm == 75 || entry->sm == 52)) ||
           read_cubin(walk->scratch, entry).is_from_linker;
}

static const char *name_image(struct pt_arena *arena, const struct entry *entry)
{
    const char *suffix = "";
    if (entry->flags & FLAG_SUFFIX_A)
        suffix = "a";
    else if (entry->flags & FLAG_SUFFIX_F)
        suffix = "f";
    if (entry->kind == KIND_CUBIN)
        return pt_format(arena, "sm_%u%s", entry->sm, suffix);
    return pt_format(arena, "compute_%u%s:%u.%u", entry->sm, suffix, entry->major, entry->minor);
}

static void note_toolkit(struct walk *walk, const struct entry *entry)
{
    if (entry->kind == KIND_PTX) {
        const char *ptx = pt_format(walk->scratch, "%u.%u", entry->major, entry->minor);
        if (!walk->newest_ptx || pt_version_compare(ptx, walk->newest_ptx) > 0)
            walk->newest_ptx = ptx;
    } else if (!walk->cubin_cuda && !(entry->flags & FLAG_LZ4) &&
               walk->cubins_read++ < CUBINS_TO_READ) {
        walk->cubin_cuda = read_cubin(walk->arena, entry).cuda;
    }
}

static bool walk_container(struct walk *walk, const struct pt_span *container)
{
    pt_strings images = { 0 };
    bool has_kernels = false;
    for (uint64_t at = 0; at < container->size;) {
        struct entry entry;
        bool is_first = at == 0;
        if (!read_entry(container, &at, &entry) || images.count > PT_FATBIN_MOST_IMAGES)
            return false;
        if (entry.kind != KIND_PTX && entry.kind != KIND_CUBIN)
            continue;
        note_toolkit(walk, &entry);
        if (is_link_stub(walk, &entry, is_first && at == container->size)) {
            walk->has_empty_images = true;
            continue;
        }
        pt_strings_add(walk->scratch, &images, name_image(walk->scratch, &entry));
        has_kernels = has_kernels || !lacks_kernels(&entry);
    }
    walk->has_empty_images |= images.count && !has_kernels;
    if (has_kernels)
        pt_gpu_code_add(walk->arena, walk->code, &images);
    walk->containers++;
    return walk->code->units.count <= PT_FATBIN_MOST_UNITS;
}

static bool walk_section(struct walk *walk, const struct pt_span *section)
{
    for (uint64_t at = 0; (at = pt_span_skip_zeros(section, at)) < section->size;) {
        uint8_t header[CONTAINER_HEADER_SIZE];
        if (!pt_span_read(section, at, header, sizeof header) ||
            pt_little_endian(header, 4) != CONTAINER_MAGIC || pt_little_endian(header + 4, 2) != 1)
            return false;
        uint64_t header_size = pt_little_endian(header + 6, 2);
        struct pt_span container;
        if (header_size < sizeof header ||
            !pt_span_part(section, at + header_size, pt_little_endian(header + 8, 8), &container) ||
            !walk_container(walk, &container))
            return false;
        at += header_size + container.size;
    }
    return true;
}

void pt_fatbin_parse_cuda(struct pt_arena *arena, const struct pt_span *section,
                          struct pt_gpu_code *code)
{
    pt_auto(arena) struct pt_arena *scratch = pt_arena_new();
    struct walk walk = { .arena = arena, .scratch = scratch, .code = code };
    if (!walk_section(&walk, section))
        code->unread = "its fat binary is cut short or malformed";
    else if (!code->units.count)
        code->unread = walk.has_empty_images ? PT_GPU_NO_KERNELS : "its fat binary lists no GPU";
    const struct pt_cuda_release *release =
        walk.newest_ptx ? pt_cuda_release_of_ptx(walk.newest_ptx) : NULL;
    code->cuda = walk.cubin_cuda;
    if (release && (!code->cuda || pt_version_compare(release->cuda, code->cuda) > 0))
        code->cuda = release->cuda;
}
