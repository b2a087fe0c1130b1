/* Declares how `plan` reads edited resources, and finds what they would change. */
#ifndef ADAPTERS_PLAN_PREDICT_H
#define ADAPTERS_PLAN_PREDICT_H

#include "recording/recorder.h"

/* Effects that are found before there is a report to hold them. A zeroed one is empty. */
typedef struct {
    Pool pool;
    Effects list;
} FoundEffects;

typedef struct {
    json_t *resource; /* As the server would store it. For a removed one, as it is today. */
    json_t *live;     /* NULL for a new resource. */
    json_t *fields;   /* The paths of the fields in which the two differ. */
    /* The changed objects that it names, as {"label", "before", "after"}. A side may be absent. */
    json_t *inputs;
    FoundEffects effects; /* What the files alone show: conflicts, and claims that are deleted. */
    bool is_removed;
} ResourceEdit;

typedef struct {
    ResourceEdit *items;
    size_t count;
} ResourceEdits;

typedef struct {
    Words files;
    const char *kustomization; /* These two may be NULL. */
    const char *field_manager;
    Words base; /* The files, or Kustomizations, from before the edit. */
} EditFiles;

/*
 * Apply each resource in the files to its live one, and leave out those that have an error. With a
 * `recorder` the resources are those of its operator, and otherwise those that have a spec.
 */
ResourceEdits read_edits(const EditFiles *files, LiveStore *source, const Recorder *recorder);
void edits_free(ResourceEdits *edits);

/* Each of these puts reports in the source's results. */

/* For the resources that stay, going by their specs. */
void predict_with_specs(LiveStore *source, ResourceEdits edits);
/* The same by having the operator make each edit to a copy of the live objects. */
void predict_with_operator(LiveStore *source, const Recorder *recorder, ResourceEdits edits);
/* For the resources that the edit removes. */
void predict_removals(LiveStore *source, ResourceEdits edits);
/* For live resources that a newer operator has been recorded with. */
void predict_upgrade(LiveStore *source, const Recorder *recorder, RecordedResources selected);

#endif
