#include "ptpack/util/edit_distance.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "ptpack/util/memory.h"

enum {
    LONGEST = 63
};

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

size_t pt_edit_distance(const char *a, const char *b)
{
    size_t a_size = strnlen(a, LONGEST), b_size = strnlen(b, LONGEST);
    size_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t j = 0; j <= b_size; j++) {
            size_t best = i + j;
            if (i && j) {
                best = PT_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = PT_MIN(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = PT_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_size][b_size];
}
