/* For guessing what a mistyped name was meant to be. */
#pragma once

#include <stddef.h>

/* The fewest letters to add, drop, change or swap, whatever their case. Reads 63 of each. */
size_t pt_edit_distance(const char *a, const char *b);
