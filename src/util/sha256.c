/* The SHA256_* calls need no provider or configuration file, and cost nothing to set up. */
#define OPENSSL_API_COMPAT 10101

#include "ptpack/util/sha256.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>

#include "ptpack/util/file.h"

enum {
    READ_CHUNK = 120 * 1024,
};

struct pt_hasher {
    SHA256_CTX context;
};

struct pt_hasher *pt_hasher_new(void)
{
    struct pt_hasher *hasher = pt_malloc(sizeof *hasher);
    SHA256_Init(&hasher->context);
    return hasher;
}

void pt_hasher_add(struct pt_hasher *hasher, const void *bytes, size_t size)
{
    SHA256_Update(&hasher->context, bytes, size);
}

struct pt_digest pt_hasher_finish(struct pt_hasher *hasher)
{
    struct pt_digest digest;
    SHA256_Final(digest.bytes, &hasher->context);
    return digest;
}

void pt_hasher_drop(struct pt_hasher **hasher)
{
    free(*hasher);
    *hasher = NULL;
}

struct pt_digest pt_sha256(const void *bytes, size_t size)
{
    pt_auto(hasher) struct pt_hasher *hasher = pt_hasher_new();
    pt_hasher_add(hasher, bytes, size);
    return pt_hasher_finish(hasher);
}

bool pt_sha256_fd(int fd, struct pt_digest *digest, struct pt_error *err)
{
    pt_auto(hasher) struct pt_hasher *hasher = pt_hasher_new();
    pt_auto(heap) char *chunk = pt_malloc(READ_CHUNK);
    for (ssize_t got = READ_CHUNK; got == READ_CHUNK;) {
        got = pt_read(fd, chunk, READ_CHUNK, err);
        if (got < 0)
            return false;
        pt_hasher_add(hasher, chunk, (size_t)got);
    }
    *digest = pt_hasher_finish(hasher);
    return true;
}

bool pt_digest_equal(const struct pt_digest *a, const struct pt_digest *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

struct pt_digest_hex pt_digest_to_hex(const struct pt_digest *digest)
{
    static const char digits[] = "0123456789abcdef";
    struct pt_digest_hex hex = { { 0 } };
    for (size_t i = 0; i < sizeof digest->bytes; i++) {
        hex.text[2 * i] = digits[digest->bytes[i] >> 4];
        hex.text[2 * i + 1] = digits[digest->bytes[i] & 15];
    }
    return hex;
}

bool pt_digest_from_hex(const char *hex, struct pt_digest *digest)
{
    return hex && strlen(hex) == 2 * sizeof digest->bytes &&
           OPENSSL_hexstr2buf_ex(digest->bytes, sizeof digest->bytes, NULL, hex, '\0');
}
