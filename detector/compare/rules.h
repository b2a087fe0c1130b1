/* Declares the rules with which users accept differences: waivers and image rewrites. */
#ifndef SPECDRIFT_RULES_H
#define SPECDRIFT_RULES_H

#include "compare/waivers.h"

typedef struct {
    const char *from;
    const char *to;
} Rewrite;

typedef struct Rules {
    const struct Rules *loaded; /* Those that many calls share, which come first. May be NULL. */
    Identity resource;
    Waivers waivers;
    Rewrite *rewrites;
    size_t rewrite_count;
} Rules;

/* Reads the rules for this resource from the options and from its annotation. */
Rules rules_read(Pool *pool, const specdrift_options *options, const json_t *resource);

/* The waiver that covers a place whose writers are the array `managers`, or NULL. */
const Waiver *rules_waiver(const Rules *rules, Identity object, const Place *place,
                           const json_t *managers);
/* Counts from 0 through the loaded waivers, then those of the options, then the annotation's. */
size_t rules_position_of(const Rules *rules, const Waiver *waiver);
/* Whether a waiver names something below this place. */
bool rules_waive_below(const Rules *rules, Identity object, const Place *place);
/* Gives the image's name on its mirror, or the image itself if no rewrite applies. */
const char *rules_rewrite(Pool *pool, const Rules *rules, const char *image);

#endif
