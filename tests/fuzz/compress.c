/* Compresses each line of the input, then checks that every one decompresses unchanged. */
#include "store/compress.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *bytes = (const char *)data;
    Compressor *compressor = compressor_new();
    Compressed **lines = NULL;
    size_t count = 0;
    for (size_t at = 0, length; at < size; at += length) {
        const char *end = memchr(bytes + at, '\n', size - at);
        length = end ? (size_t)(end + 1 - bytes) - at : size - at;
        *APPEND(lines, count) = compress_text(compressor, bytes + at, length);
    }
    Buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        decompress_text(lines[i], &text);
        free(lines[i]);
    }
    if (text.length != size || (text.bytes && memcmp(text.bytes, bytes, size) != 0))
        abort();
    buffer_free(&text);
    free(lines);
    compressor_free(compressor);
    return 0;
}
