/* Reads a file in blocks, and decodes them into a window of UTF-8 text. */
#include "manifest/source.h"

#include <errno.h>
#include <iconv.h>

enum { READ_SIZE = 32 * 1024, HISTORY_SIZE = 512 * 1024 };

#define REPLACEMENT "\uFFFD"

/* The length of the character at `bytes`, or 0 if there is no whole and valid one. */
static size_t utf8_length(const unsigned char *bytes, size_t available)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || length > available)
        return 0;
    uint32_t code = bytes[0] & (0x7F >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3F);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < smallest[length] || code > 0x10FFFF || surrogate ? 0 : length;
}

static size_t valid_utf8_prefix(const unsigned char *bytes, size_t length)
{
    size_t at = 0;
    while (at < length) {
        uint64_t word = UINT64_MAX;
        if (length - at >= sizeof word)
            memcpy(&word, bytes + at, sizeof word);
        bool ascii = !(word & 0x8080808080808080);
        size_t step = ascii ? sizeof word : utf8_length(bytes + at, length - at);
        if (!step)
            break;
        at += step;
    }
    return at;
}

/*
 * Each decoder returns how many bytes it used. It leaves the last few if they may be the start of a
 * character that the next read completes.
 */
static size_t decode_utf8(Source *source, const unsigned char *bytes, size_t length)
{
    for (size_t at = 0;; at++) {
        size_t valid = valid_utf8_prefix(bytes + at, length - at);
        buffer_add(&source->window, (const char *)bytes + at, valid);
        at += valid;
        if (at == length || (length - at < 4 && !source->ended))
            return at;
        buffer_add_text(&source->window, REPLACEMENT);
    }
}

static size_t decode_utf16(Source *source, unsigned char *bytes, size_t length)
{
    iconv_t decoder =
        iconv_open("UTF-8", source->encoding == ENCODING_UTF16_LE ? "UTF-16LE" : "UTF-16BE");
    char *in = (char *)bytes;
    size_t left = length;
    while (left >= 4 || (left && source->ended)) {
        char text[2 * READ_SIZE], *out = text;
        size_t room = sizeof text;
        iconv(decoder, &in, &left, &out, &room);
        buffer_add(&source->window, text, (size_t)(out - text));
        if (left >= 4 || (left && source->ended)) {
            size_t skipped = left < 2 ? left : 2;
            buffer_add_text(&source->window, REPLACEMENT);
            in += skipped;
            left -= skipped;
        }
    }
    iconv_close(decoder);
    return length - left;
}

/* Returns the length of the byte order mark. */
static size_t detect_encoding(Source *source, const unsigned char *bytes, size_t length)
{
    source->encoding = ENCODING_UTF8;
    if (length >= 2 && memcmp(bytes, "\xFF\xFE", 2) == 0)
        source->encoding = ENCODING_UTF16_LE;
    if (length >= 2 && memcmp(bytes, "\xFE\xFF", 2) == 0)
        source->encoding = ENCODING_UTF16_BE;
    if (source->encoding != ENCODING_UTF8)
        return 2;
    return length >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

static size_t read_raw(Source *source, unsigned char *into)
{
    size_t length = source->memory_length < READ_SIZE ? source->memory_length : READ_SIZE;
    if (source->file) {
        length = fread(into, 1, READ_SIZE, source->file);
        source->error = ferror(source->file) ? errno : 0;
    } else if (length) {
        memcpy(into, source->memory, length);
        source->memory += length;
        source->memory_length -= length;
    }
    source->ended = length < READ_SIZE;
    return length;
}

static void read_more(Source *source)
{
    unsigned char raw[sizeof source->undecoded + READ_SIZE];
    memcpy(raw, source->undecoded, source->undecoded_length);
    size_t length = source->undecoded_length + read_raw(source, raw + source->undecoded_length);
    size_t used = source->encoding == ENCODING_UNKNOWN ? detect_encoding(source, raw, length) : 0;
    if (source->encoding == ENCODING_UTF8)
        used += decode_utf8(source, raw + used, length - used);
    else
        used += decode_utf16(source, raw + used, length - used);
    source->undecoded_length = length - used;
    memcpy(source->undecoded, raw + used, length - used);
}

static void forget_old_text(Source *source)
{
    size_t behind = source->offset - source->window_offset;
    if (behind < 2 * HISTORY_SIZE)
        return;
    size_t old = behind - HISTORY_SIZE;
    source->window.length -= old;
    source->window_offset += old;
    memmove(source->window.bytes, source->window.bytes + old, source->window.length + 1);
}

Slice source_peek(Source *source, size_t wanted)
{
    if (!source->window.bytes)
        buffer_add_text(&source->window, "");
    while (!source->ended &&
           source->window_offset + source->window.length < source->offset + wanted) {
        forget_old_text(source);
        read_more(source);
    }
    size_t behind = source->offset - source->window_offset;
    return (Slice){source->window.bytes + behind, source->window.length - behind};
}

Slice source_behind(const Source *source)
{
    return (Slice){source->window.bytes, source->offset - source->window_offset};
}

bool source_rewind(Source *source, size_t offset)
{
    if (offset < source->window_offset)
        return false;
    source->offset = offset;
    return true;
}

bool source_looks_like_json(Source *source)
{
    const char *text = source_peek(source, READ_SIZE).bytes;
    return text[strspn(text, " \t\r\n")] == '{';
}

void source_free(Source *source)
{
    buffer_free(&source->window);
}
