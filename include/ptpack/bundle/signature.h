/* Ed25519 keys, in PEM files as `openssl genpkey` writes them. */
#pragma once

#include "ptpack/util/sha256.h"

struct pt_signature {
    struct pt_digest key_id; /* the SHA-256 of the raw public key; all zeros if unsigned */
    uint8_t bytes[64];
};

struct pt_key;
struct pt_key *pt_key_load_private(const char *path, struct pt_error *err);
struct pt_key *pt_key_load_public(const char *path, struct pt_error *err);
void pt_key_drop(struct pt_key **key);
struct pt_digest pt_key_id(const struct pt_key *key);
/* Whether the bytes hold a private key: in PEM as it was loaded or unencrypted, or in DER. */
bool pt_key_occurs_in(const struct pt_key *key, const void *bytes, size_t size);

bool pt_signature_present(const struct pt_signature *signature);
/* Fills in the bytes, but not the key ID, which the message may include. */
bool pt_sign(const struct pt_key *key, const void *message, size_t size,
             struct pt_signature *signature, struct pt_error *err);
/* PT_DAMAGED if it is absent, another key's, or wrong. */
bool pt_signature_verify(const struct pt_key *key, const void *message, size_t size,
                         const struct pt_signature *signature, struct pt_error *err);
