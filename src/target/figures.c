#include "figures.h"

#include <regex.h>

#include "pasted.h"
#include "ptpack/platform/gpu_models.h"

/* Each pattern ignores letter case, and its second group is the plain spelling. */
static const struct form {
    const char *key;
    const char *pattern;
    const char *what;
} forms[] = {
    { "glibc", "^(glibc[-_ ]?|v)?(2\\.[0-9]{1,2}(\\.[0-9]{1,4})?)(-[-+.~_a-z0-9]+)?$",
      "a glibc version such as 2.17, which `ldd --version` prints" },
    { "glibcxx", "^(glibcxx[-_ ]?)?(3\\.4(\\.[0-9]{1,2})?)$",
      "a GLIBCXX version such as 3.4.19 (libstdc++.so.6.0.19)" },
    { "updated_glibcxx", "^(glibcxx[-_ ]?)?(3\\.4\\.[0-9]{1,2})$",
      "a GLIBCXX version such as 3.4.33" },
    { "cxxabi", "^(cxxabi[-_ ]?)?(1\\.3(\\.[0-9]{1,2})?)$", "a CXXABI version such as 1.3.7" },
    { "libgcc", "^(gcc[-_ ]?)?([0-9]{1,2}(\\.[0-9]{1,2}){1,2})$", "a version such as 4.8.0" },
    { "kernel", "^(linux[- ]?|v)?([0-9]{1,2}\\.[0-9]+[!-~]*)$",
      "a kernel version such as 3.10, which `uname -r` prints" },
    { "driver", "^(r|v)?([0-9]{3,4}(\\.[0-9]{1,3}){0,2})$",
      "a driver version such as 525.60.13, which nvidia-smi prints" },
    { "cpu_level", "^(x86[-_]64[-_]v|v)?([1-4])$", "a level from 1 to 4, as in x86-64-v3" },
    { "page_size", "^()(4096|8192|16384|32768|65536)$", "a size in bytes such as 4096 or 65536" },
    { "libc", "^()(glibc|musl)$", "glibc or musl" },
};

static const char *match(struct pt_arena *arena, const struct form *form, const char *text)
{
    regex_t regex;
    regmatch_t groups[3];
    if (regcomp(&regex, form->pattern, REG_EXTENDED | REG_ICASE) != 0)
        return NULL;
    bool matched = regexec(&regex, text, PT_COUNT(groups), groups, 0) == 0;
    regfree(&regex);
    if (!matched)
        return NULL;
    return pt_memdup(arena, text + groups[2].rm_so, (size_t)(groups[2].rm_eo - groups[2].rm_so));
}

const char *pt_figure_parse(struct pt_arena *arena, const char *key, const char *typed,
                            struct pt_error *err)
{
    const char *text = pt_trim(arena, typed), *plain = text, *what = NULL;
    if (pt_equal(key, "glibc") && pt_pasted_glibc(arena, typed))
        return pt_pasted_glibc(arena, typed);
    if (pt_equal(key, "arch")) {
        plain = pt_arch_name(text);
        what = "an architecture such as x86_64 or aarch64, which `uname -m` prints";
    }
    for (size_t i = 0; i < PT_COUNT(forms); i++) {
        if (pt_equal(forms[i].key, key)) {
            plain = match(arena, &forms[i], text);
            what = forms[i].what;
        }
    }
    if (!plain)
        pt_error_set(err, PT_USAGE, "'%.100s' is not %s", typed, what);
    return plain;
}

bool pt_figure_add_gpus(struct pt_arena *arena, pt_strings *gpus, const char *typed,
                        struct pt_error *err)
{
    pt_strings names = pt_split(arena, typed, ',');
    pt_each(name, &names) {
        const char *gpu = pt_trim(arena, *name);
        if (!pt_gpu_identify(arena, gpu).arch) {
            pt_error_set(err, PT_USAGE, "unknown GPU '%.100s'", gpu);
            return pt_hint(err, "Name an architecture (sm_70, 7.0, gfx906) or a model: %s",
                           pt_gpu_model_names(arena));
        }
        pt_strings_add(arena, gpus, gpu);
    }
    return true;
}
