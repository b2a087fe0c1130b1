/* Declares an index of a resource's derived objects, of which there may be thousands. */
#ifndef SPECDRIFT_DERIVED_OBJECTS_H
#define SPECDRIFT_DERIVED_OBJECTS_H

#include "derive/derivation.h"

/* What the resource derives of one kind. */
typedef struct {
    const char *kind;
    json_t *names;        /* A set, as the keys of a map. */
    bool has_unnamed;     /* Some object's name is not known, so it could be any. */
    const Trace *because; /* The resource's fields that decide the names. */
    size_t cause_count;
} DerivedKind;

typedef struct {
    DerivedKind *items;
    size_t count;
} DerivedKinds;

DerivedKinds derived_kinds(Pool *pool, DerivedObjects objects);
/* Gives an empty one if no object of that kind is derived. */
DerivedKind derived_kind_named(DerivedKinds kinds, const char *kind);

/*
 * Several templates may derive the same object. A wanted one wins over an undecided one, and that
 * over an unwanted one. Among equals, the last wins. Gives, for each object, whether it has lost.
 */
const bool *find_superseded(Pool *pool, DerivedObjects objects);

#endif
