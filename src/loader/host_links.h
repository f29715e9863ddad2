/* The needs merge the links of all loads. This tells which of them one load makes on this host. */
#pragma once

#include "ptpack/loader/host.h"

/* `lib` is the meaning of $LIB that is being played, or NULL for any that the host may have. */
bool pt_host_may_link(const struct pt_host_search *search, const struct pt_target *host,
                      const char *lib, const struct pt_link *link);

/* These choose among the links of one name in a file of the env; NULL if the host makes none. */

/* By the RPATHs of the asker's load. */
const struct pt_link *pt_host_likeliest_link(struct pt_host_search *search,
                                             const struct pt_target *host, const char *lib,
                                             const struct pt_host_node *asker, const char *name);
/* Among those that the laptop's first load of the asker stored. */
const struct pt_link *pt_host_first_link(const struct pt_host_search *search,
                                         const struct pt_target *host,
                                         const struct pt_object *asker, const char *name);
