/* Declares Place: one field or list item of an object, with its desired and live values. */
#ifndef SPECDRIFT_PLACE_H
#define SPECDRIFT_PLACE_H

#include "base/names.h"
#include "compare/keys.h"

typedef struct Place Place;

struct Place {
    const Place *parent;
    const Shape *shape;
    const Field *field;
    const char *key;      /* A field's name or an entry's key; NULL for an item with none. */
    size_t index;         /* An item's position in the live list, or where it would go. */
    const Value *desired; /* NULL if it is not mentioned. */
    const json_t *live;   /* NULL if it is absent or null. */
    bool is_item;
    bool copied; /* The resource may supply keys here, so an extra may be a leftover. */
    bool exact;  /* It is inside a value that is owned whole, so any extra is drift. */
};

Place place_of_member(const Place *parent, const char *key, const Value *desired,
                      const json_t *live);
/* Like place_of_member(), but it looks up the desired and live values in the parent. */
Place place_at_key(const Place *parent, const char *key);
Place place_of_item(const Place *list, const char *key, size_t index, const Value *desired,
                    const json_t *live);
/* Copies a place and its parents into the pool, so that it outlives the stack frame. */
const Place *place_keep(Pool *pool, const Place *place);

unsigned place_flags(const Place *place);
/* The flags of this place and of all above it. */
unsigned place_inherited_flags(const Place *place);
bool place_is_choice(const Place *place);
/* Whether the field is one that Kubernetes manages for itself, and so is never drift. */
bool place_is_ignored(const Place *place);
/* Whether the field is absent because its CRD lacks it, so that the server drops it. */
bool place_is_pruned(const Place *place);
/* This place or the nearest above it that has the shape; else NULL. */
const Place *place_within(const Place *place, const Shape *shape);
/* Whether it is the field at this dotted path, such as "spec.replicas". */
bool place_is(const Place *place, const char *path);
size_t place_depth(const Place *place);
const char *place_path(Pool *pool, const Place *place);
const char *place_pointer(Pool *pool, const Place *place);

#endif
