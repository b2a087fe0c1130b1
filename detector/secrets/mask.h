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
/* The same for a path, of which only the keys that quote a known secret are masked. */
const json_t *mask_path(const Masker *masker, const json_t *path);
/* Whether a map's key, or a list entry's name, quotes a known secret. */
bool is_secret_key(const Masker *masker, const char *key);
/* The same for a sentence, in which fewer forms count as a secret. */
const json_t *mask_message(const Masker *masker, const json_t *message);
bool patch_holds_secret(const Masker *masker, const json_t *patch);

#endif
