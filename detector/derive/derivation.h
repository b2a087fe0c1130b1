/* One spec applied to one resource. */
#ifndef SPECDRIFT_DERIVATION_H
#define SPECDRIFT_DERIVATION_H

#include "base/object.h"
#include "derive/spec.h"

typedef struct {
    Eval eval;
    Pool *pool;
    const specdrift_spec *spec;
    const specdrift_options *options;
    const json_t *resource;
    const json_t *objects;
    Value root;
    const char *namespace; /* Of the derived objects; NULL if it is not known. */
    const char *release;
    bool paired; /* Whether an object is being looked at, so that `live` has a meaning. */
    const json_t *live;
} Derivation;

typedef struct {
    const ObjectTemplate *template;
    const Frame *frame;
    Identity identity; /* Its name is NULL if that is not known. */
    Value wanted;      /* True, false or unknown. */
    const json_t *live;
} DerivedObject;

typedef struct {
    DerivedObject *items;
    size_t count;
} DerivedObjects;

/* Checks that the resource is of the spec's kind. `objects` may be NULL. */
Derivation *derivation_start(Pool *pool, const specdrift_spec *spec, const json_t *resource,
                             const json_t *objects, const specdrift_options *options);
/* Tell the operator's release from the live objects. */
void derivation_detect_release(Derivation *derivation);
void derivation_assume_release(Derivation *derivation, const char *release);

/* True, false or unknown; a NULL condition is true. An error fails the pool. */
Value derivation_test(Derivation *derivation, const Expr *condition);
/* Every object that the spec names, wanted or not, each with its live counterpart. */
DerivedObjects derive_objects(Derivation *derivation);
Value derive_body(Derivation *derivation, const DerivedObject *object);
/* When in doubt, it does. */
bool derive_restart_loses_data(Derivation *derivation, const DerivedObject *object);

/* Evaluate an address. `*name` is text, null for none, or what stands in the way. */
Identity derivation_locate(Derivation *derivation, const Address *address, const Frame *frame,
                           Value *name);
const json_t *derivation_find(const Derivation *derivation, Identity identity);
/* Whether an object of this kind that was not given can be taken not to exist. */
bool derivation_sees_all(const Derivation *derivation, const char *kind);
bool derivation_owns(Derivation *derivation, const json_t *object);

/* spec, metadata, params and the like. It ends with an empty row. */
extern const Definition given_names[];
Value compute_input(Eval *eval, const Definition *definition, const Frame *frame);
/* Fail on a param that the spec does not declare. */
void derivation_check_params(const Derivation *derivation);

#endif
