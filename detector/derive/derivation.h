/* A derivation applies one spec to one custom resource, and gives the objects that should exist. */
#ifndef SPECDRIFT_DERIVATION_H
#define SPECDRIFT_DERIVATION_H

#include "base/names.h"
#include "base/object.h"
#include "derive/spec.h"

typedef struct {
    Eval eval;
    Pool *pool;
    const specdrift_spec *spec;
    const specdrift_options *options;
    const json_t *resource;
    const json_t *objects;
    Names first_named;  /* From a name to the first of `objects` that has it. */
    size_t *next_named; /* From each of `objects` to the next of the same name, or NOWHERE. */
    Value root;
    const char *namespace; /* Where the derived objects go; NULL if that is not known. */
    const char *release;   /* The name of the release whose rules apply; NULL if there is none. */
    size_t release_index;
    const char *version;      /* The operator's version as its objects show it, or NULL. */
    bool is_unknown_release;  /* Nothing shows that a release fits, so one is only assumed. */
    bool fits_no_release;     /* More than that: the evidence speaks against every release. */
    bool is_release_guessed;  /* An older release may well be the one that runs. */
    bool has_read_release;    /* An expression has asked which release this is. */
    Value installed_operator; /* Null until installed_operator() has looked for it. */
    /* Whether expressions are being evaluated for one object. Only then is `live` meaningful. */
    bool has_current_object;
    const json_t *live;
} Derivation;

typedef struct {
    const ObjectTemplate *template;
    const Frame *frame;
    Identity identity; /* Its name is NULL if that is not known. */
    Value wanted;      /* Whether it should exist: true, false or unknown. */
    const json_t *live;
} DerivedObject;

typedef struct {
    DerivedObject *items;
    size_t count;
} DerivedObjects;

/* Checks that the resource is of the spec's kind. `objects` may be NULL. */
Derivation *derivation_start(Pool *pool, const specdrift_spec *spec, const json_t *resource,
                             const json_t *objects, const specdrift_options *options);
/* Works out from the live objects which release of the operator is running. */
void derivation_detect_release(Derivation *derivation);
/* Applies the rules of the release at this index of the spec's list. */
void derivation_assume_release(Derivation *derivation, size_t index);

/* Evaluates a condition to true, false or unknown. NULL is true. An error fails the pool. */
Value derivation_test(Derivation *derivation, const Expr *condition);
/* Every object that the spec names, wanted or not, each with its live counterpart. */
DerivedObjects derive_objects(Derivation *derivation);
Value derive_body(Derivation *derivation, const DerivedObject *object);
/* Whether restarting the object's pods loses data. If that cannot be known, the answer is yes. */
bool derive_restart_loses_data(Derivation *derivation, const DerivedObject *object);

/* The paths that say where the object's pods keep their data, as a list of texts. */
Value derive_data_location(Derivation *derivation, const DerivedObject *object);

/*
 * Works out which object an address means. `*name` receives the name as text, null if there is no
 * name, or else the unknown value or error that kept it from being worked out.
 */
Identity derivation_locate(Derivation *derivation, const Address *address, const Frame *frame,
                           Value *name);
const json_t *derivation_find(Derivation *derivation, Identity identity);
/* Whether the caller gave every object of this kind, so that one not given does not exist. */
bool derivation_sees_all(const Derivation *derivation, const char *kind);
bool derivation_owns(Derivation *derivation, const json_t *object);

/* The names that every spec can use, such as spec and params. The table ends with an empty row. */
extern const Definition predefined_names[];
Value compute_input(Eval *eval, const Definition *definition, const Frame *frame);
/* Fail on a param that the spec does not declare. */
void derivation_check_params(const Derivation *derivation);

#endif
