/* Decodes base64 that stands for plain text. */
#include "base/base64_text.h"

const char *decode_base64_text(Pool *pool, const char *base64, size_t length)
{
    static const char alphabet[] = BASE64_DIGITS;
    Text text = {.pool = pool};
    uint32_t bits = 0;
    int count = 0;
    for (const char *at = base64; at < base64 + length && *at != '='; at++) {
        if (!*at || !strchr(alphabet, *at))
            return NULL;
        bits = (bits & 0xFF) << 6 | (uint32_t)(strchr(alphabet, *at) - alphabet);
        if ((count += 6) < 8)
            continue;
        char c = (char)(bits >> (count -= 8) & 0xFF);
        if ((c < ' ' || c > '~') && c != '\t' && c != '\r' && c != '\n')
            return NULL;
        text_add_bytes(&text, &c, 1);
    }
    return text.length ? text_string(&text) : NULL;
}
