/* Declares the resources that are checked against recordings, each with what is known of it. */
#ifndef ADAPTERS_RECORDING_SUBJECTS_H
#define ADAPTERS_RECORDING_SUBJECTS_H

#include "recording/source.h"

typedef struct {
    json_t *resource;
    json_t *inputs;    /* The objects that it names, with no Secret's data. */
    json_t *lacked;    /* The names of those that may exist, but could not be read. */
    json_t *recording; /* Secret values are in it. NULL if there is none. */
    json_t *masked;    /* The form of it that may be stored. */
    /* Why there is no recording. */
    const char *verdict;
    char *reason;
    char *log; /* The end of the operator's. May be NULL. */
} Subject;

typedef struct {
    Subject *items;
    size_t count;
} Subjects;

/* Make one for each resource of an array. One from a file that names no namespace is given one. */
Subjects subjects_of(Source *source, const json_t *resources);
void subjects_free(Subjects *subjects);
void subject_give_up(Subject *subject, const char *verdict, const char *format, ...) FORMATTED(3);
/* A report's entry that gives the subject's verdict and reason. */
json_t *subject_entry(const Subject *subject);
/* Say on standard error why it has no recording, with the end of the operator's log. */
void subject_complain(const Subject *subject, bool shows_log);

#endif
