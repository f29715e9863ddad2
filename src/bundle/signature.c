#include "ptpack/bundle/signature.h"

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <stdlib.h>
#include <string.h>

#include "ptpack/util/file.h"

enum {
    KEY_FILE_LIMIT = 64 * 1024,
    PEM_LINE_SIZE = 64,
};

struct pt_key {
    EVP_PKEY *pair;
    /* Of a private key, by which its copies are known: */
    uint8_t secret[32];
    struct pt_buffer loaded_line;
    struct pt_buffer plain_line;
};

static EVP_PKEY *parse_pem(const struct pt_buffer *pem, bool is_private)
{
    BIO *input = BIO_new_mem_buf(pem->bytes, (int)pem->size);
    /* OpenSSL asks for a private key's passphrase; the empty one keeps it from asking otherwise. */
    EVP_PKEY *pair = is_private ? PEM_read_bio_PrivateKey(input, NULL, NULL, NULL)
                                : PEM_read_bio_PUBKEY(input, NULL, NULL, (char[]){ "" });
    BIO_free(input);
    return pair;
}

static const char how_to_make_one[] =
    "On the laptop, the examples in man ptpack show how to make a pair.";

static void explain_no_key(const char *path, const char *pem, bool is_private, struct pt_error *err)
{
    const char *cause = "it is not a key in PEM form", *hint = how_to_make_one;
    if (is_private && strstr(pem, "BEGIN PUBLIC KEY")) {
        cause = "it is a public key, and signing needs the private one";
        hint = "Name the file that it was made from.";
    } else if (strstr(pem, "BEGIN OPENSSH") || pt_starts_with(pem, "ssh-")) {
        cause = "it is an SSH key, not one from openssl";
    } else if (!is_private && strstr(pem, "PRIVATE KEY")) {
        cause = "it is a private key, and --trust takes the public one";
        hint = "On the laptop, openssl pkey -pubout -in FILE prints that.";
    } else if (strstr(pem, "BEGIN ENCRYPTED")) {
        cause = "it is encrypted, and the passphrase was wrong or not given";
        hint = "The passphrase is asked for on the terminal.";
    }
    pt_error_set(err, PT_FAILED, "%s: %s", path, cause);
    pt_error_set_hint(err, "%s", hint);
}

/* The first line of base64 holds the key itself or, if that is encrypted, the salt. */
static void copy_first_line(const char *pem, struct pt_buffer *line)
{
    static const char mark[] = "PRIVATE KEY-----";
    const char *start = strstr(pem, mark);
    if (!start)
        return;
    start += strlen(mark);
    start += strspn(start, " \t\r\n");
    size_t size = strcspn(start, " \t\r\n");
    if (size >= PEM_LINE_SIZE)
        pt_buffer_append(line, start, size);
}

static void remember_forms(struct pt_key *key, const char *pem)
{
    size_t size = sizeof key->secret;
    EVP_PKEY_get_raw_private_key(key->pair, key->secret, &size);
    copy_first_line(pem, &key->loaded_line);
    char plain[256] = "";
    BIO *output = BIO_new(BIO_s_mem());
    if (PEM_write_bio_PrivateKey(output, key->pair, NULL, NULL, 0, NULL, NULL) == 1 &&
        BIO_read(output, plain, sizeof plain - 1) > 0)
        copy_first_line(plain, &key->plain_line);
    BIO_free(output);
}

static struct pt_key *load_key(const char *path, bool is_private, struct pt_error *err)
{
    /* The host's configuration may name engines, which a static program cannot load. */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
    pt_auto(buffer) struct pt_buffer pem = { 0 };
    if (!pt_read_file(AT_FDCWD, path, KEY_FILE_LIMIT, &pem, err))
        return NULL;
    struct pt_key *key = pt_malloc(sizeof *key);
    *key = (struct pt_key){ .pair = parse_pem(&pem, is_private) };
    if (key->pair && EVP_PKEY_is_a(key->pair, "ED25519")) {
        if (is_private)
            remember_forms(key, pem.bytes);
        return key;
    }
    if (key->pair) {
        pt_error_set(err, PT_FAILED, "%s: the key is of type %s, not Ed25519", path,
                     EVP_PKEY_get0_type_name(key->pair));
        pt_error_set_hint(err, "%s", how_to_make_one);
    } else {
        explain_no_key(path, pem.bytes, is_private, err);
    }
    pt_key_drop(&key);
    return NULL;
}

struct pt_key *pt_key_load_private(const char *path, struct pt_error *err)
{
    return load_key(path, true, err);
}

struct pt_key *pt_key_load_public(const char *path, struct pt_error *err)
{
    return load_key(path, false, err);
}

void pt_key_drop(struct pt_key **key)
{
    if (!*key)
        return;
    EVP_PKEY_free((*key)->pair);
    pt_buffer_drop(&(*key)->loaded_line);
    pt_buffer_drop(&(*key)->plain_line);
    free(*key);
    *key = NULL;
}

struct pt_digest pt_key_id(const struct pt_key *key)
{
    uint8_t raw[32] = { 0 };
    size_t size = sizeof raw;
    EVP_PKEY_get_raw_public_key(key->pair, raw, &size);
    return pt_sha256(raw, size);
}

static bool has_line(const void *bytes, size_t size, const struct pt_buffer *line)
{
    return line->size && memmem(bytes, size, line->bytes, line->size);
}

bool pt_key_occurs_in(const struct pt_key *key, const void *bytes, size_t size)
{
    return memmem(bytes, size, key->secret, sizeof key->secret) ||
           has_line(bytes, size, &key->loaded_line) || has_line(bytes, size, &key->plain_line);
}

bool pt_signature_present(const struct pt_signature *signature)
{
    return !pt_digest_equal(&signature->key_id, &(const struct pt_digest){ { 0 } });
}

bool pt_sign(const struct pt_key *key, const void *message, size_t size,
             struct pt_signature *signature, struct pt_error *err)
{
    size_t signature_size = sizeof signature->bytes;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = EVP_DigestSignInit(context, NULL, NULL, NULL, key->pair) == 1 &&
              EVP_DigestSign(context, signature->bytes, &signature_size, message, size) == 1;
    EVP_MD_CTX_free(context);
    return ok || pt_fail(err, PT_FAILED, "OpenSSL could not sign with this key");
}

bool pt_signature_verify(const struct pt_key *key, const void *message, size_t size,
                         const struct pt_signature *signature, struct pt_error *err)
{
    if (!pt_signature_present(signature))
        return pt_fail(err, PT_DAMAGED, "untrusted: it is not signed");
    struct pt_digest trusted = pt_key_id(key);
    if (!pt_digest_equal(&signature->key_id, &trusted))
        return pt_fail(err, PT_DAMAGED,
                       "untrusted: it is signed by another key (%.16s, not the trusted %.16s)",
                       pt_digest_to_hex(&signature->key_id).text, pt_digest_to_hex(&trusted).text);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok =
        EVP_DigestVerifyInit(context, NULL, NULL, NULL, key->pair) == 1 &&
        EVP_DigestVerify(context, signature->bytes, sizeof signature->bytes, message, size) == 1;
    EVP_MD_CTX_free(context);
    return ok || pt_fail(err, PT_DAMAGED, "untrusted: its signature does not match its contents");
}
