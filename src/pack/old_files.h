/* Having old files again: each is whole in some bundle of the chain, and patched in later ones. */
#pragma once

#include "ptpack/bundle/chain.h"

/*
 * Puts the packed bytes of `wanted`, which are some of the chain's entries, into the empty folder
 * `store`, each under its hash in hex. Those that the chain lacks are left out, and so, with a
 * warning, are those of a bundle that is damaged.
 */
bool pt_fetch_old_files(const struct pt_chain *chain, const pt_entries *wanted, int store,
                        struct pt_error *err);
