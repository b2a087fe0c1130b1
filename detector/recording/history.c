/* Recognises what records an installation's past, and so differs after a correct update too. */
#include "probe/fields.h"
#include "recording/recording.h"

bool is_history_kind(const char *kind)
{
    return is_one_of(kind, (const char *[]){"Job", "Pod", "ControllerRevision", NULL});
}

bool is_bookkeeping_name(Pool *pool, const char *name)
{
    static const char *const words[] = {
        "hash",     "checksum",   "digest",      "sha256",          "restart",
        "revision", "generation", "lastapplied", "resourceversion", "timestamp"};
    const char *plain = plain_name(pool, name);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strstr(plain, words[i]))
            return true;
    return false;
}

static bool starts_with_date(const char *text)
{
    for (const char *form = "0000-00-00"; *form; form++, text++)
        if (*form == '0' ? !is_digit(*text) : *form != *text)
            return false;
    return true;
}

const char *find_date(const char *text)
{
    for (; text && *text; text++)
        if (*text == '2' && starts_with_date(text))
            return text;
    return NULL;
}
