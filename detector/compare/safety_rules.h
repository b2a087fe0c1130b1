/*
 * Declares the rules by which a patched object is judged, and the tools to write one with.
 *
 * A rule reads an object and adds a fault for each reason why the server would refuse it or its
 * pods could not run. It is run on the live object too, so it need not ask what has changed.
 */
#ifndef SPECDRIFT_SAFETY_RULES_H
#define SPECDRIFT_SAFETY_RULES_H

#include "compare/comparison.h"
#include "compare/pods.h"

typedef struct {
    const char *message;
    Remedy remedy;
    const Place **places; /* The fields that conflict. It ends with NULL. */
} Fault;

typedef struct {
    Pool *pool;
    const Comparison *comparison;
    /* The object under review is the `live` of these places, even if it is the patched one. */
    const Place *root;
    const Place *pod;         /* The spec of its pod template; NULL if it has none. */
    const Place **containers; /* With the init containers. It ends with NULL. */
    Fault *faults;
    size_t fault_count;
} Review;

Review review_of(const Comparison *comparison, const json_t *object);
bool is_review_of(const Review *review, const char *api_version, const char *kind);
/* The place at a dotted path below another, whether or not anything is there. */
const Place *place_below(const Review *review, const Place *parent, const char *path);
/* The place of a keyed list's entry or of a map's key, whether or not it is there. */
const Place *place_of_entry(const Review *review, const Place *list, const char *key);
/* The places of the entries of the list at a path. The array ends with NULL. */
const Place **entries_below(const Review *review, const Place *parent, const char *path);
bool is_init_container(const Place *container);
/* Whether the desired object has an entry of this name in the list. */
bool desires_entry(const Place *list, const char *name);
bool text_is(const json_t *json, const char *path, const char *text);
bool is_true_at(const json_t *json, const char *path);

Fault *add_fault(Review *review, const char *message, const Place *const *places);
#define FAULT(review, message, ...) add_fault(review, message, (const Place *[]){__VA_ARGS__, NULL})
/* Adds a fault between two fields below one parent. */
Fault *add_conflict(Review *review, const char *message, const Place *parent, const char *first,
                    const char *second);

/* Each of these runs the rules of one subject. */
void review_pod(Review *review);
void review_pod_security(Review *review);
void review_storage(Review *review);
void review_workload(Review *review);
void review_network(Review *review);

/* Withholds the edits that would leave a renamed container twice, or not at all. */
void keep_one_of_each_container(Comparison *comparison, const Review *patched);
/* Withholds the edits that would add a twin of a renamed volume or of a moved mount. */
void keep_one_of_each_volume(Comparison *comparison, const Review *patched);

#endif
