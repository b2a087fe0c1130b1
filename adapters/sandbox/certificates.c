/* Makes an authority that lasts for one sandbox, and a serving certificate from it. */
#include "sandbox/certificates.h"

#include <gnutls/x509.h>
#include <time.h>

enum { DAY_SECONDS = 24 * 3600, VALID_DAYS = 3650, KEY_ID_BYTES = 64, LONGEST_NAME = 256 };

typedef struct {
    gnutls_x509_privkey_t key;
    gnutls_x509_crt_t certificate;
} Pair;

static bool begin_pair(Pair *pair, const char *subject, unsigned char serial)
{
    unsigned char id[KEY_ID_BYTES];
    size_t id_length = sizeof id;
    unsigned curve = GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1);
    time_t now = time(NULL);
    return !gnutls_x509_privkey_init(&pair->key) && !gnutls_x509_crt_init(&pair->certificate) &&
           !gnutls_x509_privkey_generate(pair->key, GNUTLS_PK_ECDSA, curve, 0) &&
           !gnutls_x509_crt_set_version(pair->certificate, 3) &&
           !gnutls_x509_crt_set_serial(pair->certificate, &serial, 1) &&
           !gnutls_x509_crt_set_dn(pair->certificate, subject, NULL) &&
           !gnutls_x509_crt_set_key(pair->certificate, pair->key) &&
           !gnutls_x509_crt_get_key_id(pair->certificate, 0, id, &id_length) &&
           !gnutls_x509_crt_set_subject_key_id(pair->certificate, id, id_length) &&
           !gnutls_x509_crt_set_activation_time(pair->certificate, now - DAY_SECONDS) &&
           !gnutls_x509_crt_set_expiration_time(pair->certificate,
                                                now + (time_t)VALID_DAYS * DAY_SECONDS);
}

static bool sign(const Pair *pair, const Pair *issuer)
{
    unsigned char id[KEY_ID_BYTES];
    size_t id_length = sizeof id;
    return !gnutls_x509_crt_get_key_id(issuer->certificate, 0, id, &id_length) &&
           !gnutls_x509_crt_set_authority_key_id(pair->certificate, id, id_length) &&
           !gnutls_x509_crt_sign2(pair->certificate, issuer->certificate, issuer->key,
                                  GNUTLS_DIG_SHA256, 0);
}

static bool make_authority(Pair *pair)
{
    return begin_pair(pair, "CN=specdrift sandbox", 1) &&
           !gnutls_x509_crt_set_basic_constraints(pair->certificate, 1, -1) &&
           !gnutls_x509_crt_set_key_usage(pair->certificate, GNUTLS_KEY_KEY_CERT_SIGN) &&
           sign(pair, pair);
}

static bool add_names(const Pair *pair, const json_t *names)
{
    const json_t *name;
    EACH_ITEM (name, names)
        if (gnutls_x509_crt_set_subject_alt_name(
                pair->certificate, GNUTLS_SAN_DNSNAME, json_string_value(name),
                (unsigned)json_string_length(name), GNUTLS_FSAN_APPEND))
            return false;
    return true;
}

static bool make_server(Pair *pair, const Pair *authority, const json_t *names)
{
    static const unsigned char loopback[] = {127, 0, 0, 1};
    return begin_pair(pair, "CN=localhost", 2) &&
           !gnutls_x509_crt_set_subject_alt_name(pair->certificate, GNUTLS_SAN_DNSNAME, "localhost",
                                                 strlen("localhost"), GNUTLS_FSAN_APPEND) &&
           !gnutls_x509_crt_set_subject_alt_name(pair->certificate, GNUTLS_SAN_IPADDRESS, loopback,
                                                 sizeof loopback, GNUTLS_FSAN_APPEND) &&
           add_names(pair, names) && sign(pair, authority);
}

/* It takes over the datum. */
static char *text_of(gnutls_datum_t datum)
{
    char *text = datum.data ? xstrndup((const char *)datum.data, datum.size) : NULL;
    gnutls_free(datum.data);
    return text;
}

static void pair_free(const Pair *pair)
{
    gnutls_x509_crt_deinit(pair->certificate);
    gnutls_x509_privkey_deinit(pair->key);
}

bool certificates_make(Certificates *made, const json_t *names, Failure *failure)
{
    Pair authority = {0}, server = {0};
    gnutls_datum_t texts[3] = {0};
    bool ok = make_authority(&authority) && make_server(&server, &authority, names) &&
              !gnutls_x509_crt_export2(authority.certificate, GNUTLS_X509_FMT_PEM, &texts[0]) &&
              !gnutls_x509_crt_export2(server.certificate, GNUTLS_X509_FMT_PEM, &texts[1]) &&
              !gnutls_x509_privkey_export2_pkcs8(server.key, GNUTLS_X509_FMT_PEM, NULL,
                                                 GNUTLS_PKCS_PLAIN, &texts[2]);
    *made = (Certificates){text_of(texts[0]), text_of(texts[1]), text_of(texts[2])};
    pair_free(&server);
    pair_free(&authority);
    return ok || failed(failure, "cannot make the sandbox's certificates");
}

void certificates_free(Certificates *certificates)
{
    free(certificates->authority);
    free(certificates->certificate);
    free(certificates->key);
}

void add_names_of_certificate(json_t *names, const char *pem)
{
    gnutls_x509_crt_t certificate = NULL;
    gnutls_datum_t text = {(unsigned char *)pem, (unsigned)strlen(pem)};
    int type = gnutls_x509_crt_init(&certificate) ||
                       gnutls_x509_crt_import(certificate, &text, GNUTLS_X509_FMT_PEM)
                   ? -1
                   : 0;
    for (unsigned i = 0; type >= 0; i++) {
        char name[LONGEST_NAME];
        size_t length = sizeof name;
        type = gnutls_x509_crt_get_subject_alt_name(certificate, i, name, &length, NULL);
        if (type == GNUTLS_SAN_DNSNAME)
            json_array_append_new(names, json_stringn(name, length));
    }
    gnutls_x509_crt_deinit(certificate);
}
