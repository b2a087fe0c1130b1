/* Keeps texts that resemble each other as their differences from a few samples. */
#ifndef ADAPTERS_PACKER_H
#define ADAPTERS_PACKER_H

#include "support/support.h"

/* One thread may pack at a time. Any number may unpack while none packs. */
typedef struct Packer Packer;
typedef struct Packed Packed;

Packer *packer_new(void);
void packer_free(Packer *packer);

/* Release the result with free(). It can be unpacked while its packer lives. */
Packed *packer_pack(Packer *packer, const char *text, size_t length);
/* Adds the text to the buffer. */
void packed_unpack(const Packed *packed, Buffer *text);

#endif
