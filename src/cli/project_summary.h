/* The part of pack's summary that says what a project leaves at home. */
#pragma once

#include <stdio.h>

#include "ptpack/pack/pack.h"

void pt_print_left_out(const struct pt_packed *packed, FILE *stream);
