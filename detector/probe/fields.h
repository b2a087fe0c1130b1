/* Declares the fields of a CRD that can be probed, and how their values are chosen. */
#ifndef SPECDRIFT_PROBE_FIELDS_H
#define SPECDRIFT_PROBE_FIELDS_H

#include "crd/schema.h"
#include "recording/texts.h"

typedef struct ProbeField {
    const struct ProbeField *parent; /* NULL for the spec itself. */
    const char *key;
    const char *name; /* Such as "spec.tls.enabled". */
    const json_t *schema;
    const json_t *in_sample;
    bool is_required;
    const json_t *selector; /* For an item of a list, what picks it, such as {"name": "web"}. */
    size_t number;    /* It is part of each value, so that a value can be traced to its field. */
    json_t *values;   /* NULL for a map whose fields are probed one by one. */
    bool has_choices; /* The values are all that it takes. */
    bool names_input;
} ProbeField;

typedef struct {
    Pool *pool;
    const json_t *sample;
    ProbeField **fields; /* Each comes before those inside it. */
    size_t count;
    json_t *inputs; /* The Secrets, ConfigMaps and claims that values name, by their name. */
    size_t node_ports;
} FieldList;

/* Fills in the field's values: as many as it takes to add it, change it, and change part of it. */
void choose_values(FieldList *list, ProbeField *field);
/* The values at the edge of what the schema allows, such as an empty text, that those lack. */
json_t *extreme_values(Pool *pool, const ProbeField *field);
/* Whether this is one of Kubernetes' own types, such as a probe. */
bool is_core_type(const json_t *schema);
bool is_pod_spec(const json_t *schema);
/* Whether a field is worth trying alone. Of a core type, only a few are. */
bool is_main_field(const json_t *map_schema, const char *key);
/* The values of a core type, or of a list of one. NULL for any other type. */
json_t *core_type_values(Pool *pool, const ProbeField *field);
/* Whether the schema takes any content, and says nothing about it. */
bool is_untyped(const json_t *schema);
/* A string that suits the field's name and schema, or NULL. `variant` is 0 or 1. */
json_t *guess_text(FieldList *list, const ProbeField *field, int variant);
/* The words that a string may be, by its enum, description or name. NULL if any will do. */
json_t *choices_of(Pool *pool, const ProbeField *field);
/* The words that follow a phrase such as "one of" in a description or a message, or NULL. */
json_t *words_listed_in(Pool *pool, const char *text);
/* Whether the text ends with one of these words, which are parted by spaces. */
bool ends_with_any(const char *text, const char *endings);
/* Adds the object that the field names to the inputs, if it names one. */
bool add_named_input(FieldList *list, const ProbeField *field, const char *name);

/* The sample's spec with the maps that hold this field, where making one has effects of its own. */
json_t *base_for(const FieldList *list, const ProbeField *field);
/* The least that a map must hold: its default, and its required fields. */
json_t *least_content(const FieldList *list, const ProbeField *map);
/* Whether the server fills in or demands anything once this map is there. */
bool has_effects_of_its_own(const ProbeField *map);
/* Specs in which a field that seems to do nothing may do something, the smallest first. */
json_t *contexts_for(const FieldList *list, const ProbeField *field);
/* The one of those in which only the field's switches are turned on, or NULL. */
json_t *switched_on_for(const FieldList *list, const ProbeField *field);
/* Whether other fields seem to depend on this one. */
bool is_switch(const FieldList *list, const ProbeField *field);

/* The names of the fields that a rule of the schema, such as one in CEL, ties to this one. */
json_t *fields_bound_to(const FieldList *list, const ProbeField *field);

/* The word that marks a field's value, such as "probe12a". */
const char *marker_of(Pool *pool, size_t number, int variant);
/* Replaces @ with the marker, % with the number, and # with a digit that depends on the variant. */
const char *fill_in(Pool *pool, const char *pattern, size_t number, int variant);
bool fits_schema(Pool *pool, const json_t *schema, const json_t *value);

#endif
