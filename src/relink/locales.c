#include "locales.h"

#include <string.h>
#include <sys/stat.h>

#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "system_files.h"

#define ARCHIVE_MAGIC 0xde020109u

enum {
    /* Each takes up to 3 MB. */
    MOST_LOCALES = 8,
    MOST_SLOTS = 1 << 16,
    LARGEST_CATEGORY = 64 << 20,
};

/* In the order of their numbers; LC_ALL has no file. */
static const char *const categories[] = {
    "LC_CTYPE",
    "LC_NUMERIC",
    "LC_TIME",
    "LC_COLLATE",
    "LC_MONETARY",
    "LC_MESSAGES/SYS_LC_MESSAGES",
    NULL,
    "LC_PAPER",
    "LC_NAME",
    "LC_ADDRESS",
    "LC_TELEPHONE",
    "LC_MEASUREMENT",
    "LC_IDENTIFICATION",
};

/* locale-archive, which glibc does not read once LOCPATH is set: a hash table of names. */
struct archive_header {
    uint32_t magic;
    uint32_t serial;
    uint32_t slots_offset;
    uint32_t slots_used;
    uint32_t slot_count;
};

struct archive_slot {
    uint32_t hash;
    uint32_t name_offset;
    uint32_t record_offset; /* 0 in an empty slot */
};

struct archive_record {
    uint32_t references;
    struct {
        uint32_t offset;
        uint32_t size;
    } files[PT_COUNT(categories)];
};

struct locale {
    const char *name;
    uint32_t record_offset; /* 0 if it is a folder */
};

typedef PT_VEC(struct locale) locales;

static bool is_utf8(const char *name)
{
    return !strchr(name, '/') && (pt_ends_with(name, ".utf8") || pt_ends_with(name, ".UTF-8"));
}

static bool is_c(const char *name)
{
    return pt_starts_with(name, "C.");
}

static bool list_archive(struct pt_arena *arena, int archive, locales *found, struct pt_error *err)
{
    struct archive_header header;
    if (!pt_read_at(archive, &header, sizeof header, 0, err))
        return false;
    if (header.magic != ARCHIVE_MAGIC || header.slot_count > MOST_SLOTS)
        return pt_fail(err, PT_FAILED, "it is no archive of locales");
    size_t size = header.slot_count * sizeof(struct archive_slot);
    struct archive_slot *slots = pt_alloc(arena, size);
    if (!pt_read_at(archive, slots, size, header.slots_offset, err))
        return false;
    for (const struct archive_slot *slot = slots; slot < slots + header.slot_count; slot++) {
        char name[64] = "";
        if (slot->record_offset &&
            !pt_read_at(archive, name, sizeof name - 1, slot->name_offset, err))
            return false;
        if (is_utf8(name))
            pt_push(arena, found, (struct locale){ pt_strdup(arena, name), slot->record_offset });
    }
    return true;
}

static bool extract(struct pt_env *env, struct pt_root *root, const char *place, int archive,
                    uint32_t record_offset, struct pt_error *err)
{
    struct archive_record record;
    if (!pt_read_at(archive, &record, sizeof record, record_offset, err))
        return false;
    for (size_t i = 0; i < PT_COUNT(categories); i++) {
        size_t size = record.files[i].size;
        if (!categories[i] || size > LARGEST_CATEGORY)
            continue;
        pt_auto(heap) char *bytes = pt_malloc(size + 1);
        if (!pt_read_at(archive, bytes, size, record.files[i].offset, err))
            return false;
        const char *path = pt_path_join(env->arena, place, categories[i]);
        pt_env_put_content(env, path, bytes, size, 0644)->root = root;
    }
    return true;
}

/* Red Hat's packages, and so conda's sysroots, hold the archive as a template of the same form. */
static const char *find_archive(const struct pt_system *system)
{
    const char *path = pt_path_join(system->arena, system->locale_folder, "locale-archive");
    const char *template = pt_format(system->arena, "%s.tmpl", path);
    struct stat status;
    /* Installing empties the template. */
    bool has_template = stat(pt_system_path(system, template), &status) == 0 && status.st_size > 0;
    return has_template && !pt_system_has_file(system, path) ? template : path;
}

bool pt_carry_locales(struct pt_env *env, struct pt_root *root, const struct pt_system *system,
                      struct pt_error *err)
{
    struct pt_arena *arena = env->arena;
    locales found = { 0 };
    const char *folder = pt_system_path(system, system->locale_folder);
    const char *archive_path = find_archive(system);
    pt_auto(fd) int archive = pt_system_open_file(system, archive_path);
    if (archive >= 0 && !list_archive(arena, archive, &found, err))
        return pt_wrap(err, "reading %s", pt_system_path(system, archive_path));
    pt_strings names = pt_list_folder(arena, AT_FDCWD, folder);
    pt_each(name, &names) {
        if (is_utf8(*name))
            pt_push(arena, &found, (struct locale){ *name, 0 });
    }
    bool has_c = false;
    pt_each(locale, &found) {
        const char *place = pt_format(arena, "%s/locale/%s", root->place, locale->name);
        if (pt_env_find(env, place) || (found.count > MOST_LOCALES && !is_c(locale->name) &&
                                        !pt_starts_with(locale->name, "en_US.")))
            continue;
        has_c |= is_c(locale->name);
        const char *source = pt_path_join(arena, system->locale_folder, locale->name);
        if (locale->record_offset ? !extract(env, root, place, archive, locale->record_offset, err)
                                  : !pt_put_from_system(env, root, place, system, source, err))
            return pt_wrap(err, "taking the locale %s from %s", locale->name, folder);
    }
    if (!has_c)
        pt_warn("%s has no C.UTF-8 locale to carry, so the env may run in the C locale", folder);
    return true;
}
