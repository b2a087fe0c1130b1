/* Declares an index of waivers, in which the cost of a search does not grow with their number. */
#ifndef SPECDRIFT_WAIVERS_H
#define SPECDRIFT_WAIVERS_H

#include "base/object.h"
#include "compare/place.h"

typedef enum {
    WAIVER_OF_USER,
    WAIVER_ADMITTED,    /* The server keeps the live value, whatever is written. */
    WAIVER_CREATE_ONLY, /* Any live value is right, but one that is missing is written. */
} WaiverKind;

/* A member that is NULL or empty matches anything. */
typedef struct {
    Path path;
    const char *manager;
    const char *kind;
    const char *name;
    const char *namespace; /* Of the resource. */
    const char *resource;
    const char *reason;
    WaiverKind origin;
    bool expires;
    int64_t end;     /* If it expires, the first second in which it no longer applies. */
    size_t position; /* Its index in `items`. waivers_add() sets this and `next`. */
    size_t next;     /* The next waiver with the same keys, by its position plus one, or 0. */
} Waiver;

/* A zeroed one is empty. */
typedef struct {
    Waiver *items;
    size_t count;
    struct WaiverNode *nodes;
    size_t node_count;
} Waivers;

/* A place in one of a resource's objects. */
typedef struct {
    Identity resource;
    Identity object;
    const Place *place;
} WaiverTarget;

void waivers_add(Pool *pool, Waivers *waivers, Waiver waiver);
/* The first waiver in force that covers a target whose writers are the array `managers`, or NULL.
 */
const Waiver *waivers_find(const Waivers *waivers, const WaiverTarget *target,
                           const json_t *managers);
/* Whether a waiver names something below the target. */
bool waivers_reach_below(const Waivers *waivers, const WaiverTarget *target);

#endif
