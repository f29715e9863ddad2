/*
 * Jansson, for strings that are bytes. In a string that is not UTF-8, or that holds a character
 * from U+EF00 to U+EFFF, each byte from 0x80 up is written as U+EF00 plus its value.
 */
#pragma once

#include <jansson.h>

#include "ptpack/util/sha256.h"
#include "ptpack/util/text.h"

void pt_json_drop(json_t **value);

/* NULL gives JSON's null. */
json_t *pt_json_text(const char *text);
json_t *pt_json_texts(const pt_strings *texts);
json_t *pt_json_digest(const struct pt_digest *digest);
/* These two set nothing for NULL or an empty list. */
void pt_json_set_text(json_t *object, const char *key, const char *text);
void pt_json_set_texts(json_t *object, const char *key, const pt_strings *texts);

/* NULL if the value is absent or no string. */
const char *pt_json_as_text(struct pt_arena *arena, const json_t *value);
const char *pt_json_get_text(struct pt_arena *arena, const json_t *object, const char *key);
/* The strings of an array. */
pt_strings pt_json_get_texts(struct pt_arena *arena, const json_t *object, const char *key);
/* These two are false if the value is absent or of another kind; a size is not negative. */
bool pt_json_get_size(const json_t *object, const char *key, uint64_t *size);
bool pt_json_get_digest(const json_t *object, const char *key, struct pt_digest *digest);

/* Fails with `status` if the parsed text would take over 1 GiB, as 12 MB of "{}," would. */
bool pt_json_fits(const char *bytes, size_t size, enum pt_status status, struct pt_error *err);
/* A JSON object that fits; else NULL, and a failure with `status` that gives the line. */
json_t *pt_json_parse(const char *bytes, size_t size, enum pt_status status, struct pt_error *err);
/* Appends the compact form and a newline. */
void pt_json_append_line(struct pt_buffer *buffer, const json_t *value);
/* Prints the indented form to standard output. */
void pt_json_print(const json_t *value);
