/*
 * libstdc++ has two std::string types, chosen by _GLIBCXX_USE_CXX11_ABI. A function that takes or
 * returns the newer has "cxx11" in its mangled name, so code built for one cannot call the other.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"
#include "ptpack/elf/symbols.h"

/* The length of the function's qualified name within a mangled one: _ZN3c105Error of
 * _ZN3c105ErrorC1ESs. */
static size_t qualified_name_size(const char *symbol)
{
    if (!pt_starts_with(symbol, "_Z"))
        return 0;
    const char *start = symbol + 2 + strspn(symbol + 2, "NK"), *at = start;
    bool is_nested = symbol[2] == 'N';
    while (isdigit((unsigned char)*at) && (is_nested || at == start)) {
        char *name;
        size_t size = strtoul(at, &name, 10);
        if (size > strlen(name))
            return 0;
        at = name + size;
    }
    return at == start ? 0 : (size_t)(at - symbol);
}

bool pt_defines_for_other_abi(const struct pt_elf_image *image, const char *symbol)
{
    size_t size = qualified_name_size(symbol);
    bool is_new = strstr(symbol, "cxx11");
    struct pt_elf_symbol other;
    for (size_t i = 0; size && i < image->symbol_count; i++) {
        if (!pt_elf_symbol(image, i, &other) || other.is_import ||
            strncmp(other.name, symbol, size) != 0 || qualified_name_size(other.name) != size)
            continue;
        const char *old = is_new ? other.name : symbol, *new = is_new ? symbol : other.name;
        /* The old string is "Ss" among the parameters; a returned one shows only as a tag. */
        if (strstr(new, "cxx11") && !strstr(old, "cxx11") &&
            (strstr(old + size, "Ss") || strstr(new + size, "B5cxx11")))
            return true;
    }
    return false;
}
