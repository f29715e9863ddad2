/* Which copy of a library the target's loader would take, and what that copy has. */
#pragma once

#include "context.h"

/* Whether --provided names the library. It cannot name glibc's. */
bool pt_link_is_provided(const struct pt_rule_context *context, const struct pt_link *link);
/* Whether the file would take the library from the target rather than from the bundle. */
bool pt_link_goes_to_host(const struct pt_rule_context *context, const struct pt_link *link);
/* The copy that the host's LD_LIBRARY_PATH puts first for the link, or NULL. */
const struct pt_target_library *pt_link_library_path_copy(const struct pt_rule_context *context,
                                                          const struct pt_link *link);
/* The host's copy in a folder that the link names: shared with the laptop, or mapped. Or NULL. */
const struct pt_target_library *pt_link_private_copy(const struct pt_rule_context *context,
                                                     const struct pt_link *link);
enum pt_answer pt_host_has_library(const struct pt_rule_context *context,
                                   const struct pt_object *object, const struct pt_link *link);
/* Whether a copy of one of the file's libraries, from a map or LD_LIBRARY_PATH, has the symbol. */
bool pt_chosen_copy_defines(const struct pt_rule_context *context, const struct pt_object *object,
                            const char *symbol);
/* Whether the file was added to the tree, or replaced, after unpacking. */
bool pt_object_is_new(const struct pt_rule_context *context, const struct pt_object *object);
/* Whether a change to the tree has left the file without the library. */
bool pt_link_is_broken_by_change(const struct pt_rule_context *context,
                                 const struct pt_object *object, const struct pt_link *link);
enum pt_answer pt_copy_has_version(const struct pt_rule_context *context,
                                   const struct pt_target_library *copy, const char *version);
enum pt_answer pt_host_has_version(const struct pt_rule_context *context,
                                   const struct pt_link *link, const char *version);
/* A scope, followed by the libraries that the target's copies of them need in turn. */
pt_strings pt_host_scope(struct pt_arena *arena, const struct pt_target *target,
                         const pt_strings *scope);
