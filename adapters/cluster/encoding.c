/* Implements base64, percent-encoding, RFC 3339 times and the checks for control characters. */
#include "cluster/encoding.h"

#include <curl/curl.h>

static const char base64_digits[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static bool is_control(unsigned char byte)
{
    return byte < ' ' || byte == 0x7f;
}

bool has_control_character(const char *text)
{
    for (; *text; text++)
        if (is_control(*text))
            return true;
    return false;
}

void make_printable(char *text)
{
    for (unsigned char *c = (unsigned char *)text; *c; c++) {
        if (is_control(*c))
            *c = ' ';
        else if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] <= 0x9f) /* U+0080 to U+009F */
            c[0] = c[1] = ' ';
    }
}

void buffer_add_percent_encoded(Buffer *buffer, const char *text)
{
    char *encoded = must(curl_easy_escape(NULL, text, 0));
    buffer_add_text(buffer, encoded);
    curl_free(encoded);
}

void buffer_add_base64(Buffer *buffer, const char *text)
{
    size_t length = strlen(text);
    for (size_t at = 0; at < length; at += 3) {
        size_t count = length - at < 3 ? length - at : 3;
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (i < count ? (unsigned char)text[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            buffer_add(buffer, i <= count ? &base64_digits[bits >> (18 - 6 * i) & 63] : "=", 1);
    }
}

char *base64_decoded(const char *text)
{
    char *decoded = xcalloc(strlen(text) + 1, 1);
    size_t length = 0;
    size_t digits = 0;
    size_t padding = 0;
    uint32_t bits = 0;
    for (; *text; text++) {
        const char *digit = strchr(base64_digits, *text);
        if (digit && !padding) {
            bits = bits << 6 | (uint32_t)(digit - base64_digits);
            if (digits++ % 4) /* Each digit but the first of four completes a byte. */
                decoded[length++] = (char)(bits >> (digits * 6 % 8));
        } else if (*text == '=') {
            padding++;
        } else if (*text != '\r' && *text != '\n') {
            break;
        }
    }
    if (!*text && padding <= 2 && (digits + padding) % 4 == 0)
        return decoded;
    free(decoded);
    return NULL;
}

bool timestamp_parse(const char *text, time_t *moment)
{
    struct tm fields = {0};
    const char *zone = strptime(text, "%Y-%m-%dT%H:%M:%S", &fields);
    if (!zone)
        return false;
    if (*zone == '.')
        zone += 1 + strspn(zone + 1, "0123456789");
    *moment = timegm(&fields);
    if (same_text(zone, "Z"))
        return true;

    struct tm offset = {0};
    if ((*zone != '+' && *zone != '-') || !same_text(strptime(zone + 1, "%H:%M", &offset), ""))
        return false;
    time_t seconds = offset.tm_hour * 3600 + offset.tm_min * 60;
    *moment += *zone == '+' ? -seconds : seconds;
    return true;
}
