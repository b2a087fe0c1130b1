/* Kubernetes objects from files, folders and standard input, read as kubectl reads them. */
#ifndef ADAPTERS_MANIFEST_H
#define ADAPTERS_MANIFEST_H

#include "manifest/list_stream.h"

typedef struct {
    ObjectHandler handle;
    /* Told of each fault, as "FILE:LINE: cause". The reading goes on with whatever it still can. */
    void (*complain)(const char *message, void *context);
    void *context;
} ManifestReader;

/*
 * Read a file, "-" for standard input, or each .yaml, .yml and .json file under a folder, in the
 * order of their names. Every object handed over has a kind, an apiVersion and a name. Returns
 * false if there was a complaint.
 */
bool manifest_read(const char *path, const ManifestReader *reader);
bool manifest_read_bytes(const char *name, const char *bytes, size_t length,
                         const ManifestReader *reader);

/* The same into an array of parsed objects. NULL, with the first complaint, if there was one. */
json_t *manifest_load(const char *path, Failure *failure);

#endif
