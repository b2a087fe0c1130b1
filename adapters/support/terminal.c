/* Writes messages and progress lines, with control characters escaped. */
#include "support/terminal.h"

#include <stdarg.h>
#include <unistd.h>

size_t control_length(const char *text, unsigned *code_point)
{
    const unsigned char *bytes = (const unsigned char *)text;
    *code_point = bytes[0];
    if (bytes[0] < 0x20 || bytes[0] == 0x7F)
        return 1;
    *code_point = bytes[1];
    if (bytes[0] == 0xC2 && bytes[1] >= 0x80 && bytes[1] <= 0x9F)
        return 2;
    if (bytes[0] != 0xE2 || (bytes[1] & 0xC0) != 0x80 || (bytes[2] & 0xC0) != 0x80)
        return 0;
    *code_point = 0x2000U | (bytes[1] & 0x3FU) << 6 | (bytes[2] & 0x3FU);
    bool turns_text = (*code_point >= 0x2028 && *code_point <= 0x202E) ||
                      (*code_point >= 0x2066 && *code_point <= 0x2069);
    return turns_text ? 3 : 0;
}

void put_visible(FILE *out, const char *text)
{
    const char *plain = text;
    while (*text) {
        unsigned code_point;
        size_t length = control_length(text, &code_point);
        if (length) {
            fwrite(plain, 1, (size_t)(text - plain), out);
            fprintf(out, "\\u%04x", code_point);
            plain = text + length;
        }
        text += length ? length : 1;
    }
    fputs(plain, out);
}

static void put_formatted(FILE *out, const char *before, const char *format, va_list arguments,
                          const char *after)
{
    char *text = xvprintf(format, arguments);
    flockfile(out);
    fputs(before, out);
    put_visible(out, text);
    fputs(after, out);
    funlockfile(out);
    free(text);
}

void put_line(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_formatted(out, "", format, arguments, "\n");
    va_end(arguments);
}

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    show_progress("%s", "");
    put_formatted(stderr, "specdrift: ", format, arguments, "\n");
    va_end(arguments);
}

static bool is_capable_terminal(FILE *out)
{
    return isatty(fileno(out)) && !same_text(getenv("TERM"), "dumb");
}

void show_progress(const char *format, ...)
{
    if (!is_capable_terminal(stderr))
        return;
    va_list arguments;
    va_start(arguments, format);
    put_formatted(stderr, "\r\033[K", format, arguments, "");
    va_end(arguments);
}

bool wants_colour(FILE *out)
{
    const char *refusal = getenv("NO_COLOR");
    return !(refusal && *refusal) && is_capable_terminal(out);
}

const char *plural_s(size_t count)
{
    return count == 1 ? "" : "s";
}
