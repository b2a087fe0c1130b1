/* Searches and compares strings. */
#include <stdbool.h>
#include <string.h>

void *memchr(const void *bytes, int wanted, size_t length)
{
    return memmem(bytes, length, &(char){(char)wanted}, 1);
}

char *strchr(const char *text, int wanted)
{
    for (; *text != (char)wanted; text++)
        if (!*text)
            return NULL;
    return (char *)text;
}

char *strrchr(const char *text, int wanted)
{
    for (size_t i = strlen(text) + 1; i > 0; i--)
        if (text[i - 1] == (char)wanted)
            return (char *)text + i - 1;
    return NULL;
}

int strcmp(const char *a, const char *b)
{
    for (; *a && *a == *b; a++)
        b++;
    return (unsigned char)*a - (unsigned char)*b;
}

int strncmp(const char *a, const char *b, size_t limit)
{
    for (size_t i = 0; i < limit; i++)
        if (!a[i] || a[i] != b[i])
            return (unsigned char)a[i] - (unsigned char)b[i];
    return 0;
}

size_t strnlen(const char *text, size_t limit)
{
    size_t length = 0;
    while (length < limit && text[length])
        length++;
    return length;
}

static size_t span(const char *text, const char *set, bool inside)
{
    size_t length = 0;
    while (text[length] && (strchr(set, text[length]) != NULL) == inside)
        length++;
    return length;
}

size_t strspn(const char *text, const char *set)
{
    return span(text, set, true);
}

size_t strcspn(const char *text, const char *set)
{
    return span(text, set, false);
}

char *strpbrk(const char *text, const char *set)
{
    text += strcspn(text, set);
    return *text ? (char *)text : NULL;
}

/* The stretch that is searched doubles, so that an early match does not cost the whole length. */
char *strstr(const char *text, const char *part)
{
    size_t part_length = strlen(part);
    for (size_t limit = part_length + 64;; limit *= 2) {
        size_t length = strnlen(text, limit);
        char *found = memmem(text, length, part, part_length);
        if (found || length < limit)
            return found;
    }
}
