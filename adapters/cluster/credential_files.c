/* Reads small files, and PEM text from a file or from base64. */
#include "cluster/credential_files.h"

#include "cluster/encoding.h"

#include <ctype.h>
#include <errno.h>

enum { MAX_FILE_MIB = 4 };

static bool read_file(Buffer *text, const char *path, Failure *failure)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return failed(failure, "%s", strerror(errno));
    char piece[4096];
    size_t length;
    while (text->length <= MAX_FILE_MIB << 20 && (length = fread(piece, 1, sizeof piece, file)))
        buffer_add(text, piece, length);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error)
        return failed(failure, "%s", strerror(error));
    return text->length <= MAX_FILE_MIB << 20 || failed(failure, "it is over %d MiB", MAX_FILE_MIB);
}

static char *trimmed_copy(const char *text, size_t length)
{
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    for (; length && isspace((unsigned char)*text); length--)
        text++;
    return length ? xstrndup(text, length) : NULL;
}

char *read_trimmed_file(const char *path, Failure *failure)
{
    Buffer text = {0};
    char *trimmed = NULL;
    if (!read_file(&text, path, failure))
        failed(failure, "cannot read %s: %s", path, failure->message);
    else if (!(trimmed = trimmed_copy(text.bytes, text.length)))
        failed(failure, "%s is empty", path);
    buffer_free(&text);
    return trimmed;
}

static const char *inline_data(const json_t *settings, const char *key)
{
    char data_key[64];
    snprintf(data_key, sizeof data_key, "%s-data", key);
    return text_at(settings, data_key);
}

bool has_pem(const json_t *settings, const char *key)
{
    return *text_at(settings, key) || *inline_data(settings, key);
}

char *load_pem(const json_t *settings, const char *key, Failure *failure)
{
    const char *path = text_at(settings, key);
    /*
     * A key pasted in place of a path must not be quoted in an error. The second string is
     * "-----BEGIN" in base64.
     */
    if (strstr(path, "-----BEGIN") || strstr(path, "LS0tLS1CRUdJT")) {
        failed(failure, "%s must name a file; base64 of its content goes in %s-data", key, key);
        return NULL;
    }
    char *pem =
        *path ? read_trimmed_file(path, failure) : base64_decoded(inline_data(settings, key));
    if (pem && strstr(pem, "-----BEGIN"))
        return pem;
    if (!*path)
        failed(failure, "%s-data is not base64 of PEM text", key);
    else if (pem)
        failed(failure, "%s: %s holds no PEM text", key, path);
    else
        failed(failure, "%s: %s", key, failure->message);
    free(pem);
    return NULL;
}

bool check_one_pem_source(const json_t *settings, const char *key, Failure *failure)
{
    return !*text_at(settings, key) || !*inline_data(settings, key) ||
           failed(failure, "it has both %s and %s-data", key, key);
}
