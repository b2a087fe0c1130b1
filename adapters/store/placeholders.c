#include "store/placeholders.h"

/* The blank for word i is the byte i + 1, which JSON text cannot hold. */
#define BLANKS "\1\2\3\4\5"

enum { WORD_COUNT = sizeof BLANKS - 1, SHORTEST_WORD = 5 };

typedef struct {
    const char *at[WORD_COUNT];
} Words;

/* A word comes before those that it is likely to contain. */
static Words words_of(const RawObject *object)
{
    OwnerReference owner = object->owner_count ? object->owners[0] : (OwnerReference){"", "", ""};
    return (Words){{object->uid, owner.uid, object->name, owner.name, object->namespace}};
}

static void blank_out(Buffer *text, size_t start, const char *word, char blank)
{
    size_t length = strlen(word);
    /* A short word turns up by chance, and would make like texts differ. */
    if (length < SHORTEST_WORD || strpbrk(word, BLANKS))
        return;
    char *kept = text->bytes + start;
    const char *rest = kept;
    for (const char *found; (found = strstr(rest, word)); rest = found + length) {
        memmove(kept, rest, (size_t)(found - rest));
        kept += found - rest;
        *kept++ = blank;
    }
    size_t rest_length = (size_t)(text->bytes + text->length - rest);
    memmove(kept, rest, rest_length + 1);
    text->length = (size_t)(kept - text->bytes) + rest_length;
}

void placeholders_insert(const RawObject *object, Buffer *blanked)
{
    size_t start = blanked->length;
    buffer_add(blanked, object->text, object->length);
    Words words = words_of(object);
    for (size_t i = 0; i < WORD_COUNT; i++)
        blank_out(blanked, start, words.at[i], BLANKS[i]);
}

void placeholders_expand(const RawObject *object, const char *blanked, Buffer *text)
{
    Words words = words_of(object);
    for (;; blanked++) {
        size_t plain = strcspn(blanked, BLANKS);
        buffer_add(text, blanked, plain);
        blanked += plain;
        if (!*blanked)
            return;
        buffer_add_text(text, words.at[*blanked - 1]);
    }
}
