/* Mapping an ELF file, and finding its segments and tables. */
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "mapping.h"
#include "ptpack/elf/image.h"
#include "tables.h"

static bool load_segments(struct pt_elf_image *image)
{
    for (int i = 0; i < image->header.e_phnum; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(image->elf, i, &segment))
            return pt_elf_image_fail(image, "it is truncated within its program headers");
        pt_push(image->arena, &image->segments, segment);
    }
    if (!pt_elf_segment(image, PT_LOAD))
        return pt_elf_image_fail(image, "it has no loadable segment");
    pt_each(segment, &image->segments)
        if (segment->p_type == PT_LOAD && segment->p_filesz &&
            !pt_elf_lies_in_file(image, segment->p_offset, segment->p_filesz))
            return pt_elf_image_fail(image, "it is truncated within a segment");
    return true;
}

static bool load_tags(struct pt_elf_image *image, const GElf_Phdr *dynamic)
{
    Elf_Data *data = pt_elf_data_mapped(image, dynamic->p_vaddr, dynamic->p_filesz, ELF_T_DYN);
    if (!data)
        return pt_elf_image_fail(image, "its dynamic section lies outside its segments");
    GElf_Dyn tag;
    for (int i = 0; gelf_getdyn(data, i, &tag) && tag.d_tag != DT_NULL; i++)
        pt_push(image->arena, &image->tags, tag);
    return true;
}

static bool load_strings(struct pt_elf_image *image)
{
    const GElf_Dyn *address = pt_elf_tag(image, DT_STRTAB), *size = pt_elf_tag(image, DT_STRSZ);
    const Elf_Data *data = NULL;
    if (address && size)
        data = pt_elf_data_mapped(image, address->d_un.d_ptr, size->d_un.d_val, ELF_T_BYTE);
    const char *last_end = data ? memrchr(data->d_buf, '\0', data->d_size) : NULL;
    if (!last_end)
        return pt_elf_image_fail(image, "it has no readable string table");
    image->strings = data->d_buf;
    image->strings_size = (size_t)(last_end - image->strings) + 1;
    return true;
}

static bool load(struct pt_elf_image *image)
{
    /* libelf's own mapping would report a failure as a broken file. It writes nothing here. */
    image->elf = elf_memory((char *)image->bytes, image->size);
    if (!image->elf || !gelf_getehdr(image->elf, &image->header))
        return pt_elf_image_fail(image, "its ELF header is truncated or invalid");
    if (image->header.e_type != ET_EXEC && image->header.e_type != ET_DYN)
        return true;
    if (!load_segments(image))
        return false;
    const GElf_Phdr *dynamic = pt_elf_segment(image, PT_DYNAMIC);
    if (!dynamic)
        return true;
    if (!load_tags(image, dynamic) || !load_strings(image))
        return false;
    return pt_elf_load_versions(image) && pt_elf_load_symbols(image);
}

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

void pt_libelf_start(void)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_libelf);
}

struct pt_elf_image *pt_elf_image_open(int fd)
{
    char magic[SELFMAG];
    ssize_t size = TEMP_FAILURE_RETRY(pread(fd, magic, SELFMAG, 0));
    int errnum = size < 0 ? errno : 0;
    if (!errnum && (size != SELFMAG || memcmp(magic, ELFMAG, SELFMAG) != 0))
        return NULL;

    pt_libelf_start();
    struct pt_arena *arena = pt_arena_new();
    struct pt_elf_image *image = pt_new(arena, struct pt_elf_image);
    image->arena = arena;
    struct pt_byte_range whole = { 0 };
    image->mapping = errnum ? NULL : pt_mapping_open(arena, fd, &whole);
    if (!image->mapping) {
        image->errnum = errnum ? errnum : errno;
        pt_elf_image_fail(image, "it could not be read");
        return image;
    }
    image->bytes = whole.start;
    image->size = whole.size;
    load(image);
    return image;
}

int pt_elf_image_error(const struct pt_elf_image *image)
{
    return image->mapping && pt_mapping_has_failed(image->mapping) ? EIO : image->errnum;
}

void pt_elf_image_keep_only_symbols(struct pt_elf_image *image)
{
    if (!image->mapping)
        return;
    const struct pt_elf_hash *hash = &image->hash;
    const Elf_Data *symbols = image->symbols;
    struct pt_byte_range tables[] = {
        { image->bytes, sizeof(GElf_Ehdr) },
        { image->strings, image->strings_size },
        { symbols ? symbols->d_buf : NULL, symbols ? symbols->d_size : 0 },
        { (const char *)image->symbol_versions, image->symbol_count * sizeof(uint16_t) },
        { (const char *)hash->filter, hash->filter_count * sizeof(uint64_t) },
        { (const char *)hash->buckets, hash->bucket_count * sizeof(uint32_t) },
        { (const char *)hash->chains, image->symbol_count * sizeof(uint32_t) },
    };
    pt_mapping_keep_only(image->mapping, tables, PT_COUNT(tables));
}

void pt_elf_image_drop(struct pt_elf_image **image)
{
    if (!*image)
        return;
    struct pt_arena *arena = (*image)->arena;
    elf_end((*image)->elf);
    if ((*image)->mapping)
        pt_mapping_close((*image)->mapping);
    pt_arena_drop(&arena);
    *image = NULL;
}
