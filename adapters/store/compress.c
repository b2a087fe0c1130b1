/*
 * Compresses a text by replacing its stretches with references to earlier, similar texts.
 *
 * Some texts are kept whole, as samples. A compressed text is a series of steps. Each step holds a
 * count of literal bytes, those bytes, and then the length and offset of a stretch to copy from the
 * samples. A length of 0 ends the series.
 *
 * zstd with a dictionary takes as much CPU, but about 220 bytes more for each object.
 */
#include "store/compress.h"

enum {
    SAMPLES_SIZE = 512 * 1024,
    LARGEST_SAMPLE = 64 * 1024,
    KEY_SIZE = 16,   /* How many bytes the index hashes at each place. */
    KEY_SPACING = 4, /* Every fourth place is enough, as matches also extend backwards. */
    CANDIDATES = 12,
    SHORTEST_MATCH = 8,
    GOOD_MATCH = 64,
    SMALL_ENOUGH = 96,
};

/*
 * A hash index finds where some bytes occur in the samples. Its entry n stands for the bytes at
 * offset (n - 1) * KEY_SPACING, and entry 0 means none.
 */
struct Compressor {
    Buffer samples; /* All samples, joined. It only grows, so old offsets stay valid. */
    uint32_t *buckets;
    uint32_t *earlier; /* For each entry, the one before it in its bucket. */
    size_t capacity;   /* The length of both arrays, which is a power of two. */
    uint32_t entries;
};

struct Compressed {
    const Compressor *compressor;
    unsigned char steps[];
};

typedef struct {
    size_t offset; /* In the samples. */
    size_t length;
} Match;

Compressor *compressor_new(void)
{
    return xcalloc(1, sizeof(Compressor));
}

void compressor_free(Compressor *compressor)
{
    if (!compressor)
        return;
    buffer_free(&compressor->samples);
    free(compressor->buckets);
    free(compressor->earlier);
    free(compressor);
}

static uint64_t word_at(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static uint32_t *bucket_of(const Compressor *compressor, const char *key)
{
    uint64_t hash = word_at(key) * UINT64_C(0x9E3779B97F4A7C15);
    hash = (hash ^ hash >> 32 ^ word_at(key + 8)) * UINT64_C(0xD6E8FEB86659FD93);
    return &compressor->buckets[hash >> 44 & (compressor->capacity - 1)];
}

static void enlarge_index(Compressor *compressor, size_t entries)
{
    for (compressor->capacity = 64; compressor->capacity <= entries;)
        compressor->capacity *= 2;
    free(compressor->buckets);
    compressor->buckets = xcalloc(compressor->capacity, sizeof(uint32_t));
    compressor->earlier = xrealloc(compressor->earlier, compressor->capacity, sizeof(uint32_t));
    compressor->entries = 0;
}

static void add_sample(Compressor *compressor, const char *text, size_t length)
{
    buffer_add(&compressor->samples, text, length);
    size_t entries = (compressor->samples.length - KEY_SIZE) / KEY_SPACING + 1;
    if (entries >= compressor->capacity)
        enlarge_index(compressor, entries);
    while (compressor->entries < entries) {
        uint32_t *bucket =
            bucket_of(compressor, compressor->samples.bytes + compressor->entries * KEY_SPACING);
        compressor->earlier[++compressor->entries] = *bucket;
        *bucket = compressor->entries;
    }
}

static Match match_at(const Compressor *compressor, size_t offset, const char *text, size_t length)
{
    if (offset >= compressor->samples.length)
        return (Match){0};
    const char *sample = compressor->samples.bytes + offset;
    size_t room = compressor->samples.length - offset;
    size_t most = length < room ? length : room;
    size_t same = 0;
    while (same + 8 <= most && word_at(sample + same) == word_at(text + same))
        same += 8;
    while (same < most && sample[same] == text[same])
        same++;
    return (Match){offset, same};
}

/*
 * Find the longest stretch of the samples that the text starts with. The offset `expected` is tried
 * first, because after a changed digit or date a text usually continues as its sample does.
 */
static Match best_match(const Compressor *compressor, size_t expected, const char *text,
                        size_t length)
{
    Match best = match_at(compressor, expected, text, length);
    if (best.length >= GOOD_MATCH || length < KEY_SIZE || !compressor->entries)
        return best;
    uint32_t entry = *bucket_of(compressor, text);
    for (int tries = 0; entry && tries < CANDIDATES; tries++, entry = compressor->earlier[entry]) {
        Match match = match_at(compressor, (entry - 1) * KEY_SPACING, text, length);
        if (match.length > best.length)
            best = match;
    }
    return best;
}

/* Write a varint: seven bits in each byte, the lowest first. */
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

static void encode(const Compressor *compressor, const char *text, size_t length, Buffer *steps)
{
    size_t done = 0;
    size_t resume = 0; /* Where in the samples the latest match ended. */
    for (size_t at = 0; at < length;) {
        Match match = best_match(compressor, resume + (at - done), text + at, length - at);
        if (match.length < SHORTEST_MATCH) {
            /*
             * Skip faster through text that matches nothing. The stride is odd, so that it still
             * meets the places that are indexed.
             */
            at += at - done < 256 ? 1 : 7;
            continue;
        }
        for (; at > done && match.offset &&
               compressor->samples.bytes[match.offset - 1] == text[at - 1];
             at--)
            match = (Match){match.offset - 1, match.length + 1};
        write_step(steps, text + done, at - done, match);
        done = at += match.length;
        resume = match.offset + match.length;
    }
    write_step(steps, text + done, length - done, (Match){0});
}

/*
 * A text that compresses badly becomes a sample. The fuller the samples are, the worse it must
 * compress, which leaves room for new sorts of object that arrive late.
 */
static bool deserves_to_be_sample(const Compressor *compressor, size_t length,
                                  size_t compressed_length)
{
    if (length > LARGEST_SAMPLE || compressor->samples.length + length > SAMPLES_SIZE)
        return false;
    double fullness = (double)compressor->samples.length / SAMPLES_SIZE;
    return length > SMALL_ENOUGH &&
           (double)compressed_length > SMALL_ENOUGH + (double)length * fullness * fullness / 2;
}

Compressed *compress_text(Compressor *compressor, const char *text, size_t length)
{
    Buffer steps = {0};
    encode(compressor, text, length, &steps);
    if (deserves_to_be_sample(compressor, length, steps.length)) {
        steps.length = 0;
        write_step(&steps, "", 0, (Match){compressor->samples.length, length});
        write_step(&steps, "", 0, (Match){0});
        add_sample(compressor, text, length);
    }
    Compressed *compressed = xcalloc(1, sizeof *compressed + steps.length);
    compressed->compressor = compressor;
    memcpy(compressed->steps, steps.bytes, steps.length);
    buffer_free(&steps);
    return compressed;
}

void decompress_text(const Compressed *compressed, Buffer *text)
{
    for (const unsigned char *steps = compressed->steps;;) {
        size_t literal_length = read_number(&steps);
        buffer_add(text, (const char *)steps, literal_length);
        steps += literal_length;
        size_t copy_length = read_number(&steps);
        if (!copy_length)
            return;
        buffer_add(text, compressed->compressor->samples.bytes + read_number(&steps), copy_length);
    }
}
