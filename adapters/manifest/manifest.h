/* Reads Kubernetes objects from files, folders and standard input, as kubectl does. */
#ifndef ADAPTERS_MANIFEST_H
#define ADAPTERS_MANIFEST_H

#include "manifest/list_stream.h"

typedef struct {
    ObjectHandler handle;
    /* It is called with "FILE:LINE: cause" for each fault. Reading then continues where it can. */
    void (*complain)(const char *message, void *context);
    void *context;
    /*
     * If this is set, two things are no faults, and it is called for them with "FILE: reason": a
     * file of other data that was found in a folder, and an object that has only a generateName.
     * `object` is NULL for the first.
     */
    void (*pass_over)(const char *message, const RawObject *object, void *context);
    bool may_be_empty; /* A file or a folder with no object in it is no fault. */
} ManifestReader;

/*
 * Read a file, "-" for standard input, or each .yaml, .yml and .json file under a folder, in the
 * order of their names. Every object handed over has a kind, an apiVersion and a name. Returns
 * false if there was a complaint.
 */
bool manifest_read(const char *path, const ManifestReader *reader);
bool manifest_read_bytes(const char *name, const char *bytes, size_t length,
                         const ManifestReader *reader);

/* Read likewise into an array of parsed objects. Any complaint makes it fail, with the first. */
json_t *manifest_load(const char *path, Failure *failure);

#endif
