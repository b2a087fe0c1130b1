/* Makes copies with other secrets, which an operator can still parse. */
#include "recording/recorder.h"

#include "cluster/encoding.h"
#include "recording/scrambling.h"
#include "sandbox/certificates.h"

json_t *scrambled_copy(json_t *object, const json_t *recorded, json_t *originals)
{
    json_t *scrambled = must(copy_scrambling_secrets(object, recorded));
    json_t *copy = json_incref(dig(scrambled, "object"));
    json_object_update(originals, dig(scrambled, "originals"));
    json_decref(scrambled);
    json_decref(object);
    return copy;
}

/* The values of a Secret that are in PEM, as a new map. */
static json_t *pem_values_of(const json_t *secret)
{
    json_t *found = json_object(), *value;
    const char *key;
    json_object_foreach (dig(secret, "data"), key, value) {
        char *text = json_is_string(value) ? base64_decoded(json_string_value(value)) : NULL;
        if (text && starts_with(text, "-----BEGIN"))
            json_object_set_new(found, key, json_string(text));
        free(text);
    }
    json_object_foreach (dig(secret, "stringData"), key, value)
        if (json_is_string(value) && starts_with(json_string_value(value), "-----BEGIN"))
            json_object_set(found, key, value);
    return found;
}

/* A scrambled certificate would not parse, so it gives way to a new one for the scrambled hosts. */
json_t *scrambled_secret(json_t *secret)
{
    json_t *pems = pem_values_of(secret), *names = json_array(), *by_name = json_object(), *each;
    const char *key;
    json_object_foreach (pems, key, each)
        add_names_of_certificate(names, json_string_value(each));
    EACH_ITEM (each, names)
        json_object_set(by_name, json_string_value(each), each);
    json_t *hosts =
        scrambled_copy(json_pack("{ssso}", "kind", "Secret", "stringData", by_name), NULL, NULL);
    json_array_clear(names);
    json_object_foreach (dig(hosts, "stringData"), key, each)
        json_array_append(names, each);
    json_t *copy = scrambled_copy(secret, NULL, NULL);
    Certificates made = {0};
    if (json_object_size(pems) && certificates_make(&made, names, &(Failure){0}))
        json_object_foreach (pems, key, each) {
            const char *text = json_string_value(each);
            json_object_set_new(dig(copy, "stringData"), key,
                                json_sprintf("%s%s",
                                             strstr(text, "CERTIFICATE-") ? made.certificate : "",
                                             strstr(text, "PRIVATE KEY-") ? made.key : ""));
        }
    certificates_free(&made);
    json_decref(hosts);
    json_decref(names);
    json_decref(pems);
    return copy;
}
