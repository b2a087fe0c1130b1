/* One YAML or JSON document that is not a manifest: a spec, rules, an expect.yaml, a kubeconfig. */
#ifndef ADAPTERS_DOCUMENT_H
#define ADAPTERS_DOCUMENT_H

#include "support/support.h"

typedef enum { LAST_KEY_WINS, REPEATED_KEY_FAILS } RepeatedKeys;

/*
 * Scalars, anchors and encodings are read as kubectl reads them, and keys keep their order.
 * A file with no document gives JSON null; one with two fails. On failure the result is NULL,
 * and the message is "NAME:LINE:COLUMN: cause".
 */
json_t *document_parse(const char *name, const char *bytes, size_t length, RepeatedKeys repeats,
                       Failure *failure);
json_t *document_load(const char *path, RepeatedKeys repeats, Failure *failure);

/* Both count from 1. */
typedef struct {
    int line;
    int column;
} Position;

/*
 * Where a JSON Pointer leads in a file, or its nearest ancestor that is there. It starts from the
 * first map that begins at `start`, or from the first document if that is {0, 0}. An `offset` of
 * 0 or more is a byte within that string. Gives `start` if the file cannot be read again.
 */
Position document_locate(const char *path, Position start, const char *pointer, int offset);

/* Block-style YAML that reads back as the same JSON, with no "---" before it. */
void document_write(FILE *out, const json_t *json);

#endif
