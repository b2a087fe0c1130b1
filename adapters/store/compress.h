/* Keeps texts that resemble each other as their differences from a few samples. */
#ifndef ADAPTERS_COMPRESS_H
#define ADAPTERS_COMPRESS_H

#include "support/support.h"

/* One thread may pack at a time. Any number may unpack while none packs. */
typedef struct Compressor Compressor;
typedef struct Compressed Compressed;

Compressor *compressor_new(void);
void compressor_free(Compressor *compressor);

/* Release the result with free(). It can be unpacked while its packer lives. */
Compressed *compress_text(Compressor *compressor, const char *text, size_t length);
/* Adds the text to the buffer. */
void decompress_text(const Compressed *compressed, Buffer *text);

#endif
