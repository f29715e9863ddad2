/* The options that a bundle records, each as one word: --NAME or --NAME=VALUE. */
#pragma once

#include "args.h"
#include "ptpack/format/manifest.h"

/* Those of `args` that shape a bundle, in the table's order and with absolute paths. */
pt_strings pt_record_options(const struct pt_args *args, const char *env_path);
/* The bundle's or, if it records none, those that its manifest shows. */
pt_strings pt_recorded_options(struct pt_arena *arena, const struct pt_manifest *manifest);
/* Puts the words in the place of all the options of `args` that would be recorded. */
void pt_set_recorded_options(struct pt_args *args, const pt_strings *words);
/* Whether this program would record such a word. */
bool pt_is_recorded_option(struct pt_arena *arena, const char *word);

/* A word's NAME; and its VALUE, or NULL. */
const char *pt_word_name(struct pt_arena *arena, const char *word);
const char *pt_word_value(const char *word);
bool pt_has_option(struct pt_arena *arena, const pt_strings *words, const char *name);
/* The words as they would be typed. */
const char *pt_show_words(struct pt_arena *arena, const pt_strings *words);

/* Warns if `options` are not those of the bundle that --base names. */
void pt_compare_with_base(const struct pt_args *args, const pt_strings *options);
