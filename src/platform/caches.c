#include "ptpack/platform/caches.h"

#include <stdlib.h>

#include "ptpack/util/path.h"

/* Bundles hold these names. Only Hugging Face goes online for a file that it has. */
static const struct pt_cache caches[] = {
    /* Older releases know only HF_HOME, and in newer ones a site's HF_HUB_CACHE would win. */
    { "huggingface", "opt/huggingface/hub",
      "HF_HOME={prefix}/opt/huggingface HF_HUB_CACHE={prefix}/opt/huggingface/hub HF_HUB_OFFLINE=1",
      true },
    { "huggingface-datasets", "opt/huggingface/datasets",
      "HF_DATASETS_CACHE={prefix}/opt/huggingface/datasets HF_DATASETS_OFFLINE=1", true },
    { "huggingface-modules", "opt/huggingface/modules",
      "HF_MODULES_CACHE={prefix}/opt/huggingface/modules", true },
    { "torch", "opt/torch/hub", "TORCH_HOME={prefix}/opt/torch", true },
    { "nltk", "opt/nltk_data", "NLTK_DATA={prefix}/opt/nltk_data", true },
    { "tiktoken", "opt/tiktoken", "TIKTOKEN_CACHE_DIR={prefix}/opt/tiktoken", true },
    { "xdg-cache", "opt/cache", "XDG_CACHE_HOME={prefix}/opt/cache", false },
    { "xdg-data", "opt/share", "XDG_DATA_HOME={prefix}/opt/share", false },
};

struct layout {
    const char *cache;
    const char *variable; /* if set, the glob is for what follows one of its folders */
    const char *glob;     /* of a model's path */
    unsigned depth;       /* of a model below the cache's folder */
};

/* The first row that fits is taken. */
static const struct layout layouts[] = {
    { "huggingface", NULL, "*/models--*", 1 },
    { "huggingface", NULL, "*/datasets--*", 1 },
    { "huggingface", NULL, "*/spaces--*", 1 },
    { "huggingface-datasets", "HF_DATASETS_CACHE", "?*", 1 },
    { "huggingface-datasets", "HF_HOME", "datasets/*", 1 },
    { "huggingface-datasets", NULL, "*/huggingface/datasets/*", 1 },
    { "huggingface-modules", "HF_HOME", "modules/*", 1 },
    { "huggingface-modules", NULL, "*/huggingface/modules/*", 1 },
    { "torch", NULL, "*/hub/checkpoints/*", 2 },
    { "torch", "TORCH_HOME", "hub/*", 1 },
    { "torch", NULL, "*/torch/hub/*", 1 },
    { "nltk", NULL, "*/nltk_data/*/*", 2 },
    { "nltk", "NLTK_DATA", "*/*", 2 },
    { "tiktoken", "TIKTOKEN_CACHE_DIR", "?*", 1 },
    { "tiktoken", "DATA_GYM_CACHE_DIR", "?*", 1 },
    { "tiktoken", NULL, "*/data-gym-cache/*", 1 },
    { "xdg-cache", "XDG_CACHE_HOME", "?*", 1 },
    { "xdg-cache", NULL, "*/.cache/*", 1 },
    { "xdg-data", "XDG_DATA_HOME", "?*", 1 },
    { "xdg-data", NULL, "*/.local/share/*", 1 },
};

const struct pt_cache *pt_cache_named(const char *name)
{
    for (size_t i = 0; i < PT_COUNT(caches); i++)
        if (pt_equal(caches[i].name, name))
            return &caches[i];
    return NULL;
}

static bool is_model(struct pt_arena *arena, const struct layout *layout, const char *path)
{
    if (!layout->variable)
        return pt_glob_match(layout->glob, path);
    const char *value = getenv(layout->variable);
    if (!value)
        return false;
    const pt_strings folders = pt_split(arena, value, ':');
    pt_each(folder, &folders) {
        const char *below =
            **folder == '/' ? pt_path_below(path, pt_path_fold(arena, *folder)) : NULL;
        if (below && pt_glob_match(layout->glob, below))
            return true;
    }
    return false;
}

struct pt_cached pt_cache_of(struct pt_arena *arena, const char *path)
{
    for (size_t i = 0; i < PT_COUNT(layouts); i++) {
        /* A star crosses slashes, so the model is the shortest path that fits. */
        const char *model = NULL;
        for (const char *at = path; is_model(arena, &layouts[i], at);
             at = pt_path_parent(arena, at))
            model = at;
        if (!model)
            continue;
        const char *top = model;
        for (unsigned level = 0; level < layouts[i].depth; level++)
            top = pt_path_parent(arena, top);
        return (struct pt_cached){ pt_cache_named(layouts[i].cache), top, model };
    }
    return (struct pt_cached){ 0 };
}
