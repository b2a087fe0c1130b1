/* Declares the rules with which users accept differences: waivers and image rewrites. */
#ifndef SPECDRIFT_RULES_H
#define SPECDRIFT_RULES_H

#include "compare/waivers.h"

typedef struct {
    const char *from;
    const char *to;
} Rewrite;

typedef struct {
    Identity resource;
    Waivers waivers;
    Rewrite *rewrites;
    size_t rewrite_count;
} Rules;

/*
 * Reads the rules for this resource from a rules document and its annotation. Either may be NULL.
 */
Rules rules_read(Pool *pool, const json_t *document, const json_t *resource);

/* The waiver that covers a place whose writers are the array `managers`, or NULL. */
const Waiver *rules_waiver(const Rules *rules, Identity object, const Place *place,
                           const json_t *managers);
/* Whether a waiver names something below this place. */
bool rules_waive_below(const Rules *rules, Identity object, const Place *place);
/* Gives the image's name on its mirror, or the image itself if no rewrite applies. */
const char *rules_rewrite(Pool *pool, const Rules *rules, const char *image);

#endif
