/*
 * Tells what is wrong with an installation. A symptom is {"type", "objects"} as in a fault of the
 * report, and each of its places is a text such as "stale Deployment/web spec.replicas".
 */
#ifndef ADAPTERS_PROBE_SYMPTOMS_H
#define ADAPTERS_PROBE_SYMPTOMS_H

#include "probe/state.h"

bool names_same_object(const json_t *a, const json_t *b);
bool lacks_objects_of(const json_t *installation, const json_t *other);
/* Unlike the above, this is not true of one whose objects only have other names. */
bool has_fewer_objects(const json_t *installation, const json_t *other);
/* What the operator says against this spec and not against the sample, or NULL. Free the text. */
char *new_complaint(const Probe *probe, const json_t *fresh);
/* Why a fresh installation is no measure of what its spec derives, or NULL. The caller frees it. */
char *flaw_of(const Probe *probe, const json_t *fresh);

/* The result of specdrift_probe_judge(). */
json_t *compare_installations(Probe *probe, const json_t *fresh, const json_t *edited);
bool differs_without_waivers(Probe *probe, const json_t *first, const json_t *second);
/* From now on, what differs between these two installations of one spec is not compared. */
void learn_what_varies(Probe *probe, const json_t *first, const json_t *second);

/* Gives an array of symptoms. What cannot be judged is added to `doubts`, which may be NULL. */
json_t *find_symptoms(Probe *probe, const json_t *fresh, const json_t *edited, json_t *doubts);
/* The symptoms that a comparison amounts to. */
json_t *symptoms_of_differences(const json_t *comparison);
/* The places of these symptoms, as the keys of a map. */
json_t *places_of(const json_t *symptoms);
/* The symptoms, cut down to the places that are in this map, or to those that are not. */
json_t *symptoms_at(const json_t *symptoms, const json_t *places, bool is_among);

#endif
