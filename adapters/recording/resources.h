/* Declares the resources that are checked against recordings, each with what is known of it. */
#ifndef ADAPTERS_RECORDING_RESOURCES_H
#define ADAPTERS_RECORDING_RESOURCES_H

#include "recording/live_store.h"

typedef struct {
    json_t *resource;
    json_t
        *inputs; /* The objects of its namespace that the operator reads, with no Secret's data. */
    json_t *outside;   /* Those that it reads elsewhere. */
    json_t *shared;    /* Those of them that it would otherwise make itself. */
    json_t *cached;    /* The inputs that it has only listed among all of their kind. */
    json_t *secrets;   /* With --read-secrets, the Secrets among them with their data. */
    json_t *lacked;    /* The names in its spec that may be of objects which could not be read. */
    json_t *unread;    /* What the operator asks for and could not be given, in words. */
    json_t *sought;    /* What it asks for by name or by labels, with the names that were found. */
    json_t *expected;  /* Its live objects that a fresh run should make, each with only its name. */
    json_t *recording; /* Secret values are in it. NULL if there is none. */
    json_t *masked;    /* The form of it that may be stored. */
    /* Why there is no recording. */
    Verdict verdict;
    char *reason;
    bool has_derived; /* The operator made something for it all the same. */
    char *log;        /* The end of the operator's log. May be NULL. */
} RecordedResource;

typedef struct {
    RecordedResource *items;
    size_t count;
} RecordedResources;

/* Make one for each resource of an array. One from a file that names no namespace is given one. */
RecordedResources recorded_resources_of(LiveStore *live, const json_t *resources);
void recorded_resources_free(RecordedResources *selected);
void leave_unrecorded(RecordedResource *recorded, Verdict verdict, const char *format, ...)
    PRINTF_LIKE(3);
/* Say on standard error why it has no recording, with the end of the operator's log. */
void complain_of_unrecorded(const RecordedResource *recorded, bool shows_log);

#endif
