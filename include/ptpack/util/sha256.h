#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ptpack/util/error.h"

struct pt_digest {
    uint8_t bytes[32];
};

struct pt_digest_hex {
    char text[65];
};

struct pt_hasher;
struct pt_hasher *pt_hasher_new(void);
void pt_hasher_add(struct pt_hasher *hasher, const void *bytes, size_t size);
struct pt_digest pt_hasher_finish(struct pt_hasher *hasher);
void pt_hasher_drop(struct pt_hasher **hasher);

struct pt_digest pt_sha256(const void *bytes, size_t size);
/* Hashes from the current position to the end. */
bool pt_sha256_fd(int fd, struct pt_digest *digest, struct pt_error *err);

bool pt_digest_equal(const struct pt_digest *a, const struct pt_digest *b);
struct pt_digest_hex pt_digest_to_hex(const struct pt_digest *digest);
/* False unless `hex`, which may be NULL, is 64 hex digits. */
bool pt_digest_from_hex(const char *hex, struct pt_digest *digest);
