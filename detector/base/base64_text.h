/* Declares how plain text is read from base64. */
#ifndef SPECDRIFT_BASE64_TEXT_H
#define SPECDRIFT_BASE64_TEXT_H

#include "base/text.h"

#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

/* The printable text that this base64 stands for; NULL if it stands for anything else. */
const char *decode_base64_text(Pool *pool, const char *base64, size_t length);

#endif
