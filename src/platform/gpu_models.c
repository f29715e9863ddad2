#include "ptpack/platform/gpu_models.h"

#include <ctype.h>
#include <string.h>

/* The first match wins: an "RTX 4000 Ada" is no "RTX 4000". */
const struct pt_gpu_family pt_gpu_families[] = {
    { "sm_121", "gb10", false },
    { "sm_120", "rtx5050* rtx5060* rtx5070* rtx5080* rtx5090* rtx6000d rtxpro*", false },
    { "sm_110", "thor", false },
    { "sm_103", "b300 gb300", true },
    { "sm_100", "b200 gb200", false },
    { "sm_90", "h100* h200* gh200 h800 h20", false },
    { "sm_89", "rtx4050* rtx4060* rtx4070* rtx4080* rtx4090* ada rtx6000ada", false },
    { "sm_89", "l2 l4 l20 l40 l40g l40s", false },
    { "sm_87", "orin", false },
    { "sm_86", "a2 a10 a10g a10m a16 a40 rtx3050* rtx3060* rtx3070* rtx3080* rtx3090*", false },
    { "sm_86", "a400 a500 a1000 a2000 a3000 a4000 a4500 a5000 a5500 a6000", false },
    { "sm_80", "a30 a100 a100d a100x a800 ax800 pg506 pg509", false },
    { "sm_75", "t4 rtx2060* rtx2070* rtx2080* titanrtx quadrortx*", false },
    { "sm_75", "t4g t400 t600 t1000 t1200 t2000 rtx8000 gtx1650* gtx1660*", false },
    /* Without "Quadro" or "Ada", these may be either. */
    { "sm_75", "rtx4000 rtx5000 rtx6000", true },
    { "sm_72", "xavier", false },
    { "sm_70", "v100 v100s gv100 pg500 pg503 titanv", false },
    { "sm_61", "p4 p40 p4000 p5000 p6000 gtx1050* gtx1060* gtx1070* gtx1080* titanxp", false },
    { "sm_60", "p100 gp100", false },
    { "sm_52", "m40 m60", true },
    { "sm_50", "m10", false },
    { "sm_37", "k80", false },
    { "sm_35", "k20* k40*", false },
    { "gfx950", "mi350* mi355*", false },
    { "gfx942", "mi300* mi325*", false },
    { "gfx90a", "mi210 mi250*", false },
    { "gfx908", "mi100", false },
    { "gfx906", "mi50 mi60", false },
    { "gfx1201", "rx9070*", true },
    { "gfx1100", "rx7900* w7800 w7900", false },
    { "gfx1030", "rx6800* rx6900* rx6950* w6800", false },
    { 0 },
};

static const char digits[] = "0123456789";

/* "sm_70", "sm70", "compute_90a" or "7.0", in lower case. */
static const char *cuda_arch(struct pt_arena *arena, const char *text)
{
    size_t size = strspn(text, digits);
    if (size && text[size] == '.' && isdigit((unsigned char)text[size + 1]))
        text = pt_format(arena, "%.*s%s", (int)size, text, text + size + 1);
    else if (pt_starts_with(text, "sm") || pt_starts_with(text, "compute"))
        text += strspn(text, "smcompute_- ");
    else
        return NULL;
    size = strspn(text, digits);
    bool is_number = (size == 2 && *text >= '3') || (size == 3 && *text == '1');
    bool ends = !text[size] || pt_equal(text + size, "a") || pt_equal(text + size, "f");
    return is_number && ends ? pt_format(arena, "sm_%.*s", (int)size, text) : NULL;
}

static bool is_amd_arch(const char *text)
{
    if (!pt_starts_with(text, "gfx"))
        return false;
    size_t size = strspn(text + 3, "0123456789abcdef");
    return (size == 3 || size == 4) && (!text[3 + size] || text[3 + size] == ':');
}

/* Its words, and each joined to the next, as people leave out the space in "RTX 4090". */
static pt_strings words_of(struct pt_arena *arena, const char *lower)
{
    char *spaced = pt_strdup(arena, lower);
    for (char *at = spaced; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : ' ';
    pt_strings parts = pt_split(arena, spaced, ' '), words = { 0 };
    const char *previous = "";
    pt_each(part, &parts) {
        pt_push(arena, &words, *part);
        pt_push(arena, &words, pt_format(arena, "%s%s", previous, *part));
        if (pt_starts_with(*part, "rtxa"))
            pt_push(arena, &words, *part + strlen("rtx"));
        previous = **part ? *part : previous;
    }
    return words;
}

static bool is_of_family(struct pt_arena *arena, const pt_strings *words,
                         const struct pt_gpu_family *family)
{
    pt_strings models = pt_split(arena, family->models, ' ');
    pt_each(model, &models)
        pt_each(word, words)
            if (pt_glob_match(*model, *word))
                return true;
    return false;
}

struct pt_gpu pt_gpu_identify(struct pt_arena *arena, const char *name)
{
    char *lower = pt_trim(arena, name);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    struct pt_gpu gpu = { name, is_amd_arch(lower) ? lower : cuda_arch(arena, lower), false };
    pt_strings words = words_of(arena, lower);
    for (const struct pt_gpu_family *family = pt_gpu_families; family->arch && !gpu.arch; family++)
        if (is_of_family(arena, &words, family))
            gpu = (struct pt_gpu){ name, family->arch, family->unverified };
    return gpu;
}

const char *pt_gpu_family_names(struct pt_arena *arena, const struct pt_gpu_family *family)
{
    pt_strings parts = pt_split(arena, family->models, '*');
    return pt_join(arena, &parts, "");
}

const char *pt_gpu_model_names(struct pt_arena *arena)
{
    pt_strings names = { 0 };
    for (const struct pt_gpu_family *family = pt_gpu_families; family->arch; family++)
        pt_push(arena, &names, pt_gpu_family_names(arena, family));
    return pt_join(arena, &names, " ");
}
