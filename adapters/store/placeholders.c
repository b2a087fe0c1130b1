/* Replaces an object's names and uids in its text with one-byte placeholders, and back. */
#include "store/placeholders.h"

/* The placeholder for word i is the byte i + 1, a control character that JSON text never holds. */
#define PLACEHOLDERS "\1\2\3\4\5"

enum { WORD_COUNT = sizeof PLACEHOLDERS - 1, SHORTEST_WORD = 5 };

typedef struct {
    const char *at[WORD_COUNT];
} Words;

/* A name often contains the owner's name or the namespace, so it is replaced before them. */
static Words words_of(const RawObject *object)
{
    OwnerReference owner = object->owner_count ? object->owners[0] : (OwnerReference){"", "", ""};
    return (Words){{object->uid, owner.uid, object->name, owner.name, object->namespace}};
}

static void replace_word(Buffer *text, size_t start, const char *word, char placeholder)
{
    size_t length = strlen(word);
    /*
     * A short word also occurs by chance, and replacing it there would make similar texts differ.
     */
    if (length < SHORTEST_WORD || strpbrk(word, PLACEHOLDERS))
        return;
    char *kept = text->bytes + start;
    const char *rest = kept;
    for (const char *found; (found = strstr(rest, word)); rest = found + length) {
        memmove(kept, rest, (size_t)(found - rest));
        kept += found - rest;
        *kept++ = placeholder;
    }
    size_t rest_length = (size_t)(text->bytes + text->length - rest);
    memmove(kept, rest, rest_length + 1);
    text->length = (size_t)(kept - text->bytes) + rest_length;
}

void placeholders_insert(const RawObject *object, Buffer *shortened)
{
    size_t start = shortened->length;
    buffer_add(shortened, object->text, object->length);
    Words words = words_of(object);
    for (size_t i = 0; i < WORD_COUNT; i++)
        replace_word(shortened, start, words.at[i], PLACEHOLDERS[i]);
}

void placeholders_expand(const RawObject *object, const char *shortened, Buffer *text)
{
    Words words = words_of(object);
    for (;; shortened++) {
        size_t plain = strcspn(shortened, PLACEHOLDERS);
        buffer_add(text, shortened, plain);
        shortened += plain;
        if (!*shortened)
            return;
        buffer_add_text(text, words.at[*shortened - 1]);
    }
}
