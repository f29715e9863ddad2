#include "ptpack/bundle/trailer.h"

#include <endian.h>
#include <string.h>
#include <zstd.h>

#include "ptpack/format/layout.h"

/* Numbers are little-endian. */
struct __attribute__((packed)) wire {
    uint32_t frame_magic;
    uint32_t frame_size;
    char magic[8];
    uint32_t version;
    uint64_t bundle_size;
    uint64_t last_frame_size;
    struct pt_digest last_frame_sha256;
    struct pt_digest manifest_sha256;
    struct pt_signature signature; /* of all before its bytes */
    struct pt_digest checksum;     /* of all before it */
};

_Static_assert(sizeof(struct wire) == PT_TRAILER_SIZE, "the trailer's size is part of the format");

enum {
    FRAME_HEADER_SIZE = offsetof(struct wire, magic),
    SIGNED_SIZE = offsetof(struct wire, signature.bytes),
    CHECKED_SIZE = offsetof(struct wire, checksum),
};

static struct wire blank_wire(void)
{
    return (struct wire){
        .frame_magic = htole32(ZSTD_MAGIC_SKIPPABLE_START),
        .frame_size = htole32(PT_TRAILER_SIZE - FRAME_HEADER_SIZE),
        .magic = { 'p', 't', 'p', 'a', 'c', 'k', '\r', '\n' },
        .version = htole32(PT_FORMAT_VERSION),
    };
}

bool pt_trailer_encode(const struct pt_trailer *trailer, const struct pt_key *key,
                       uint8_t bytes[PT_TRAILER_SIZE], struct pt_error *err)
{
    struct wire wire = blank_wire();
    wire.bundle_size = htole64(trailer->bundle_size);
    wire.last_frame_size = htole64(trailer->last_frame_size);
    wire.last_frame_sha256 = trailer->last_frame_sha256;
    wire.manifest_sha256 = trailer->manifest_sha256;
    if (key) {
        wire.signature.key_id = pt_key_id(key);
        if (!pt_sign(key, &wire, SIGNED_SIZE, &wire.signature, err))
            return false;
    }
    wire.checksum = pt_sha256(&wire, CHECKED_SIZE);
    memcpy(bytes, &wire, sizeof wire);
    return true;
}

bool pt_trailer_has_magic(const uint8_t bytes[PT_TRAILER_SIZE])
{
    const struct wire blank = blank_wire();
    return memcmp(bytes, &blank, FRAME_HEADER_SIZE) == 0 ||
           memcmp(bytes + FRAME_HEADER_SIZE, blank.magic, sizeof blank.magic) == 0;
}

bool pt_trailer_decode(const uint8_t bytes[PT_TRAILER_SIZE], const struct pt_key *trusted,
                       struct pt_trailer *trailer, struct pt_error *err)
{
    const struct wire blank = blank_wire();
    struct wire wire;
    memcpy(&wire, bytes, sizeof wire);
    struct pt_digest checksum = pt_sha256(&wire, CHECKED_SIZE);
    if (!pt_digest_equal(&checksum, &wire.checksum) ||
        memcmp(&wire, &blank, offsetof(struct wire, version)) != 0)
        return pt_fail(err, PT_DAMAGED, "damaged: its trailer has a wrong checksum");
    *trailer = (struct pt_trailer){
        .bundle_size = le64toh(wire.bundle_size),
        .last_frame_size = le64toh(wire.last_frame_size),
        .last_frame_sha256 = wire.last_frame_sha256,
        .manifest_sha256 = wire.manifest_sha256,
        .signature = wire.signature,
    };
    if (le32toh(wire.version) != PT_FORMAT_VERSION) {
        pt_error_set(err, PT_DAMAGED,
                     "its trailer is of format %u, and this program reads format %d",
                     le32toh(wire.version), PT_FORMAT_VERSION);
        return pt_hint(
            err,
            "A newer ptpack wrote it: use that release, whose ptunpack it left beside the bundle.");
    }
    return !trusted || pt_signature_verify(trusted, &wire, SIGNED_SIZE, &wire.signature, err);
}

bool pt_trailer_read_manifest(struct pt_arena *arena, const struct pt_trailer *trailer,
                              const struct pt_buffer *text, struct pt_manifest *manifest,
                              struct pt_error *err)
{
    struct pt_digest digest = pt_sha256(text->bytes, text->size);
    if (!pt_digest_equal(&digest, &trailer->manifest_sha256))
        return pt_fail(err, PT_DAMAGED, PT_MANIFEST_PATH " is damaged: its checksum is wrong");
    return pt_manifest_read(arena, text->bytes, text->size, manifest, err);
}
