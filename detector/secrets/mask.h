/* Declares how the secrets in a JSON value are replaced by a mask. */
#ifndef SPECDRIFT_SECRETS_MASK_H
#define SPECDRIFT_SECRETS_MASK_H

#include "secrets/search.h"

#define MASK "***"

typedef struct {
    Pool *pool;
    const json_t *known;
    const Search *search;
} Masker;

/* `known` is a map whose keys are texts that are known to be secret. */
Masker masker_new(Pool *pool, const json_t *known);
/* Gives `json` itself if it holds no secret, and otherwise a copy in which they are masked. */
const json_t *mask_value(const Masker *masker, const json_t *json);
/* The same for a sentence, in which fewer forms count as a secret. */
const json_t *mask_message(const Masker *masker, const json_t *message);

#endif
