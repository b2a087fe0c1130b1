/* Compresses similar texts by storing only their differences from a few sample texts. */
#ifndef ADAPTERS_COMPRESS_H
#define ADAPTERS_COMPRESS_H

#include "support/support.h"

/* Only one thread may compress at a time. While none does, any number may decompress. */
typedef struct Compressor Compressor;
typedef struct Compressed Compressed;

Compressor *compressor_new(void);
void compressor_free(Compressor *compressor);

/* Release the result with free(). It can be decompressed only while its compressor exists. */
Compressed *compress_text(Compressor *compressor, const char *text, size_t length);
/* Append the original text to the buffer. */
void decompress_text(const Compressed *compressed, Buffer *text);

#endif
