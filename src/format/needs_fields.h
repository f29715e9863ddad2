/* The needs' JSON, as one table for each struct that serves both directions. Zeros are left out. */
#pragma once

#include "ptpack/util/memory.h"

enum pt_field_kind {
    PT_FIELD_TEXT,
    PT_FIELD_REQUIRED_TEXT,
    PT_FIELD_TEXTS,
    PT_FIELD_FLAG,
    PT_FIELD_NUMBER,
    PT_FIELD_CHOICE,  /* an enum, by name */
    PT_FIELD_OBJECT,  /* a position in "objects" */
    PT_FIELD_PACKAGE, /* a position in "packages" */
    PT_FIELD_SCOPES,
    PT_FIELD_STRUCT,
    PT_FIELD_STRUCTS,
};

struct pt_field {
    const char *key; /* NULL ends a table */
    enum pt_field_kind kind;
    size_t offset;
    const char *const *choices; /* ending in NULL */
    const struct pt_field *fields;
    size_t item_size;
};

/* A vector of any kind of struct has this layout. */
typedef PT_VEC(char) pt_any_vector;

extern const struct pt_field pt_object_fields[];
/* Without the objects, packages, observations and GPU stack. */
extern const struct pt_field pt_needs_fields[];
