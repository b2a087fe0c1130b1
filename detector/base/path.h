/*
 * Paths name fields in the same syntax everywhere, such as spec.containers[server].ports[53/UDP] or
 * annotations["a.b/c"].
 */
#ifndef SPECDRIFT_PATH_H
#define SPECDRIFT_PATH_H

#include "base/text.h"

typedef struct {
    const char **steps; /* A NULL step is the wildcard [*]. */
    size_t count;
} Path;

/* Returns NULL on success, or else a message that says what is wrong with the text. */
const char *path_parse(Pool *pool, const char *text, Path *path);
bool path_step_matches(const char *step, const char *name);
bool path_equal(Path a, Path b);

void path_add_field(Text *path, const char *name);
void path_add_entry(Text *path, const char *key);
const char *path_to_field(Pool *pool, const char *path, const char *name);
/* Whether the path is `outer`, or leads into it. Every path is within "". */
bool path_is_within(const char *path, const char *outer);

#endif
