/* Tests that compressed texts come back unchanged, and that similar ones take little room. */
#include "store/compress.h"
#include "support/testing.h"

#include <malloc.h>

enum { FAMILIES = 8, TEXT_SIZE = 10000, TEXTS = 400 };

static Buffer random_text(uint64_t *seed, size_t length, size_t alphabet)
{
    Buffer text = {0};
    buffer_add_text(&text, "");
    while (text.length < length)
        buffer_add(&text, &(char){(char)random_below(seed, alphabet)}, 1);
    return text;
}

/* The text with five short stretches replaced by others of another length. */
static Buffer relative_of(const Buffer *text, uint64_t *seed)
{
    Buffer relative = {0};
    size_t stretch = text->length / 5;
    for (size_t i = 0; i < 5; i++) {
        Buffer change = random_text(seed, random_below(seed, 12), 256);
        buffer_add(&relative, text->bytes + i * stretch, stretch - random_below(seed, 12));
        buffer_add(&relative, change.bytes, change.length);
        buffer_free(&change);
    }
    return relative;
}

/* Frees both. */
static void assert_decompresses(Compressed *compressed, Buffer *expected)
{
    Buffer text = {0};
    buffer_add_text(&text, ">");
    decompress_text(compressed, &text);
    assert_int_equal(text.length, 1 + expected->length);
    assert_int_equal(memcmp(text.bytes + 1, expected->bytes, expected->length), 0);
    buffer_free(&text);
    buffer_free(expected);
    free(compressed);
}

static void any_bytes_come_back_even_once_the_samples_are_full(void **state)
{
    (void)state;
    uint64_t seed = 1;
    Compressor *compressor = compressor_new();
    Buffer texts[TEXTS];
    Compressed *compressed[TEXTS];
    for (size_t i = 0; i < TEXTS; i++) {
        size_t length = i < 120 ? i : i % 100 == 0 ? 100000 : random_below(&seed, TEXT_SIZE);
        texts[i] = random_text(&seed, length, i % 3 ? 256 : 2);
        compressed[i] = compress_text(compressor, texts[i].bytes, texts[i].length);
    }
    for (size_t i = 0; i < TEXTS; i++)
        assert_decompresses(compressed[i], &texts[i]);
    compressor_free(compressor);
}

static void each_of_several_families_compresses_well(void **state)
{
    (void)state;
    uint64_t seed = 2;
    Compressor *compressor = compressor_new();
    for (int family = 0; family < FAMILIES; family++) {
        Buffer founder = random_text(&seed, TEXT_SIZE, 256);
        for (int i = 0; i < TEXTS / FAMILIES; i++) {
            Buffer text = relative_of(&founder, &seed);
            Compressed *compressed = compress_text(compressor, text.bytes, text.length);
            assert_in_range(malloc_usable_size(compressed), 1, TEXT_SIZE / 50);
            assert_decompresses(compressed, &text);
        }
        buffer_free(&founder);
    }
    compressor_free(compressor);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_bytes_come_back_even_once_the_samples_are_full),
        cmocka_unit_test(each_of_several_families_compresses_well),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
