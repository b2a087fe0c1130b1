/* A store that follows a cluster: a thread for each kind lists, then watches. */
#ifndef ADAPTERS_MIRROR_H
#define ADAPTERS_MIRROR_H

#include "audit/survey.h"

typedef struct Feed Feed;

typedef struct {
    Survey *survey;
    const atomic_bool *stop;
    /* Guards the survey's store and all that the callback touches. */
    pthread_mutex_t lock;
    pthread_cond_t news;
    /* Called with the lock held, after an object was put and before one is removed. */
    void (*touched)(const Stored *object, void *context);
    void *context;
    Feed **feeds;
    size_t feed_count;
} Mirror;

/* All but mirror_close() need the lock. */

/* Follow a kind, unless it is followed. */
void mirror_follow(Mirror *mirror, const Target *target);
/* Whether the first list of some kind is still under way. */
bool mirror_is_loading(const Mirror *mirror);
/* Whether a kind is out of reach for now. When that ends, every resource is touched. */
bool mirror_is_interrupted(const Mirror *mirror, const char *kind);
/* What keeps each failing feed from being current, as an array of strings. */
json_t *mirror_failures(const Mirror *mirror);
/* After `stop` has come true. */
void mirror_close(Mirror *mirror);

#endif
