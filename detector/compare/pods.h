/* Declares how to read the pods that an object describes, and the selectors that pick pods. */
#ifndef SPECDRIFT_PODS_H
#define SPECDRIFT_PODS_H

#include "base/json.h"

/* The pod template of a workload, a Job or a CronJob; NULL if the object has none. */
const json_t *pod_template_of(const json_t *object);
/* The containers of a pod spec, and then its init containers. */
json_t *all_containers(Pool *pool, const json_t *pod);
/* The first entry of a list that has this name; else NULL. */
const json_t *entry_named(const json_t *list, const char *name);
/* Whether the container lists a port, which is given by its number or by its name. */
bool declares_port(const json_t *container, const json_t *port);

/* Whether a LabelSelector allows this value of one label. A NULL value is an absent label. */
bool selector_accepts(const json_t *selector, const char *key, const char *value);
/* Whether a LabelSelector picks what has these labels. A NULL selector picks nothing. */
bool selector_picks(const json_t *selector, const json_t *labels);

#endif
