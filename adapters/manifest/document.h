/* Reads and writes single documents that are not manifests, such as specs and kubeconfigs. */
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
 * Find the line and column of the value that a JSON Pointer names in a file, or of its nearest
 * ancestor that exists. The pointer is relative to the map that begins at `start`, or to the first
 * document if `start` is {0, 0}. If the value is a string, an `offset` of 0 or more picks a byte
 * within it. Returns `start` if the file cannot be read again.
 */
Position document_locate(const char *path, Position start, const char *pointer, int offset);

/* Write block-style YAML that reads back as the same JSON, with no "---" before it. */
void document_write(FILE *out, const json_t *json);

#endif
