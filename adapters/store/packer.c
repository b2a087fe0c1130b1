/*
 * A packed text is a run of steps. Each is a count of literal bytes, those bytes, and a length and
 * offset to copy from the samples; a length of 0 ends the run.
 */
#include "store/packer.h"

enum {
    SAMPLES_SIZE = 512 * 1024,
    LARGEST_SAMPLE = 64 * 1024,
    KEY_SIZE = 16,   /* The bytes that the index hashes. */
    KEY_SPACING = 4, /* Not every place is indexed, since matches are also grown backwards. */
    CANDIDATES = 12,
    SHORTEST_MATCH = 8,
    GOOD_MATCH = 64,
    SMALL_ENOUGH = 96,
};

/* Index entry n stands for the key at offset (n - 1) * KEY_SPACING, and 0 for none. */
struct Packer {
    Buffer samples; /* End to end. They only grow, so that packed texts stay valid. */
    uint32_t *buckets;
    uint32_t *earlier; /* For each entry, the one before it in its bucket. */
    size_t capacity;   /* Of both; a power of two. */
    uint32_t entries;
};

struct Packed {
    const Packer *packer;
    unsigned char steps[];
};

typedef struct {
    size_t offset; /* In the samples. */
    size_t length;
} Match;

Packer *packer_new(void)
{
    return xcalloc(1, sizeof(Packer));
}

void packer_free(Packer *packer)
{
    if (!packer)
        return;
    buffer_free(&packer->samples);
    free(packer->buckets);
    free(packer->earlier);
    free(packer);
}

static uint64_t word_at(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static uint32_t *bucket_of(const Packer *packer, const char *key)
{
    uint64_t hash = word_at(key) * UINT64_C(0x9E3779B97F4A7C15);
    hash = (hash ^ hash >> 32 ^ word_at(key + 8)) * UINT64_C(0xD6E8FEB86659FD93);
    return &packer->buckets[hash >> 44 & (packer->capacity - 1)];
}

static void enlarge_index(Packer *packer, size_t entries)
{
    for (packer->capacity = 64; packer->capacity <= entries;)
        packer->capacity *= 2;
    free(packer->buckets);
    packer->buckets = xcalloc(packer->capacity, sizeof(uint32_t));
    packer->earlier = xrealloc(packer->earlier, packer->capacity, sizeof(uint32_t));
    packer->entries = 0;
}

static void add_sample(Packer *packer, const char *text, size_t length)
{
    buffer_add(&packer->samples, text, length);
    size_t entries = (packer->samples.length - KEY_SIZE) / KEY_SPACING + 1;
    if (entries >= packer->capacity)
        enlarge_index(packer, entries);
    while (packer->entries < entries) {
        uint32_t *bucket = bucket_of(packer, packer->samples.bytes + packer->entries * KEY_SPACING);
        packer->earlier[++packer->entries] = *bucket;
        *bucket = packer->entries;
    }
}

static Match match_at(const Packer *packer, size_t offset, const char *text, size_t length)
{
    if (offset >= packer->samples.length)
        return (Match){0};
    const char *sample = packer->samples.bytes + offset;
    size_t room = packer->samples.length - offset;
    size_t most = length < room ? length : room;
    size_t same = 0;
    while (same + 8 <= most && word_at(sample + same) == word_at(text + same))
        same += 8;
    while (same < most && sample[same] == text[same])
        same++;
    return (Match){offset, same};
}

/* After a changed digit or date, the text most likely goes on as its sample does: at `expected`. */
static Match best_match(const Packer *packer, size_t expected, const char *text, size_t length)
{
    Match best = match_at(packer, expected, text, length);
    if (best.length >= GOOD_MATCH || length < KEY_SIZE || !packer->entries)
        return best;
    uint32_t entry = *bucket_of(packer, text);
    for (int tries = 0; entry && tries < CANDIDATES; tries++, entry = packer->earlier[entry]) {
        Match match = match_at(packer, (entry - 1) * KEY_SPACING, text, length);
        if (match.length > best.length)
            best = match;
    }
    return best;
}

/* Seven bits to a byte, the lowest first. */
static void write_number(Buffer *steps, size_t number)
{
    unsigned char bytes[10];
    size_t count = 0;
    for (; number >= 0x80; number >>= 7)
        bytes[count++] = number | 0x80;
    bytes[count++] = number;
    buffer_add(steps, (const char *)bytes, count);
}

static size_t read_number(const unsigned char **steps)
{
    size_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        unsigned char byte = *(*steps)++;
        number |= (size_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return number;
    }
}

static void write_step(Buffer *steps, const char *literal, size_t length, Match match)
{
    write_number(steps, length);
    buffer_add(steps, literal, length);
    write_number(steps, match.length);
    if (match.length)
        write_number(steps, match.offset);
}

static void encode(const Packer *packer, const char *text, size_t length, Buffer *steps)
{
    size_t done = 0;
    size_t resume = 0; /* Where in the samples the latest match ended. */
    for (size_t at = 0; at < length;) {
        Match match = best_match(packer, resume + (at - done), text + at, length - at);
        if (match.length < SHORTEST_MATCH) {
            /* Hurry through novel text, in odd strides so as to meet indexed places. */
            at += at - done < 256 ? 1 : 7;
            continue;
        }
        for (; at > done && match.offset && packer->samples.bytes[match.offset - 1] == text[at - 1];
             at--)
            match = (Match){match.offset - 1, match.length + 1};
        write_step(steps, text + done, at - done, match);
        done = at += match.length;
        resume = match.offset + match.length;
    }
    write_step(steps, text + done, length - done, (Match){0});
}

/* The fuller the samples, the more novel a text must be, which leaves room for late families. */
static bool deserves_to_be_sample(const Packer *packer, size_t length, size_t packed_length)
{
    if (length > LARGEST_SAMPLE || packer->samples.length + length > SAMPLES_SIZE)
        return false;
    double fullness = (double)packer->samples.length / SAMPLES_SIZE;
    return length > SMALL_ENOUGH &&
           (double)packed_length > SMALL_ENOUGH + (double)length * fullness * fullness / 2;
}

Packed *packer_pack(Packer *packer, const char *text, size_t length)
{
    Buffer steps = {0};
    encode(packer, text, length, &steps);
    if (deserves_to_be_sample(packer, length, steps.length)) {
        steps.length = 0;
        write_step(&steps, "", 0, (Match){packer->samples.length, length});
        write_step(&steps, "", 0, (Match){0});
        add_sample(packer, text, length);
    }
    Packed *packed = xcalloc(1, sizeof *packed + steps.length);
    packed->packer = packer;
    memcpy(packed->steps, steps.bytes, steps.length);
    buffer_free(&steps);
    return packed;
}

void packed_unpack(const Packed *packed, Buffer *text)
{
    for (const unsigned char *steps = packed->steps;;) {
        size_t literal_length = read_number(&steps);
        buffer_add(text, (const char *)steps, literal_length);
        steps += literal_length;
        size_t copy_length = read_number(&steps);
        if (!copy_length)
            return;
        buffer_add(text, packed->packer->samples.bytes + read_number(&steps), copy_length);
    }
}
