/* Declares what the files of this folder share. */
#ifndef ADAPTERS_PLAN_INTERNAL_H
#define ADAPTERS_PLAN_INTERNAL_H

#include "audit/inspection.h"
#include "plan/predict.h"
#include "recording/objects.h"

/* ---- files.c ---- */

/* Read the edited files, and build the Kustomization. Problems become errors. */
Store *load_edited_files(const EditFiles *files, Results *results);
/* Here a folder with a Kustomization is built. */
Store *load_base_files(Words paths, Results *results);
const Stored *store_json(Store *store, const json_t *object);

/* ---- live.c ---- */

/* Read anew the kinds in a result of needs_of_resource(), with only the ConfigMaps that it names.
 */
void read_needs(LiveStore *source, const json_t *needs);
/* Check a resource against a fresh run of it, or by its spec if that is NULL. */
Inspection inspect_resource(const LiveStore *source, const json_t *resource,
                            const RecordedResource *fresh);

/* ---- overlay.c ---- */

typedef struct {
    const json_t *edited;
    const json_t *live; /* NULL for a new object. The rest may be NULL too. */
    const json_t *base; /* The object's file before the edit. */
    const json_t *owned;
    const json_t *schema;
    const char *field_manager;
    FoundEffects *effects; /* It gets each conflict of a server-side apply. */
} Overlay;

/* The live object once the file is applied, in the way in which it was last applied. */
json_t *overlay_edit(const Overlay *overlay);

/* ---- server_side_apply.c ---- */

/* `own` and `others` are arrays of the fieldsV1 of the applier, and of all other managers. */
json_t *apply_server_side(const Overlay *overlay, const json_t *own, const json_t *others);
/* Append an effect for each value of another manager's, given its entry, that the file changes. */
void add_conflicts(const Overlay *overlay, const json_t *own, const json_t *entry);
/* The item of a keyed list that has the same keys as `item`, or NULL. */
const json_t *item_with_same_keys(const json_t *list, const json_t *item, const json_t *schema);

/* ---- changes.c ---- */

/* The paths of the values that differ, apart from the status and the server's own metadata. */
json_t *changed_fields(const json_t *before, const json_t *after);
/* Whether the edit changes the resource or one of its inputs. */
bool is_edited(const ResourceEdit *edit);
/* Give a report the edited fields and the edit's effects. */
void describe_edit(Report *report, const ResourceEdit *edit);
/* Mark each finding that was there before. `before` may be NULL, or the report itself. */
void mark_existing(Report *report, const Report *before);
/* Say that a place of an object may change, or with a NULL object that anything may. It is copied.
 */
void add_possible_change(Report *report, ReportObject *object, PossibleChange change);
/* Say that anything may change because of an input. */
void add_changed_input(Report *report, const json_t *input);
/* Give each object that is to be created its form among the `desired` ones. */
void show_created(Report *report, const json_t *desired);

/* ---- inputs.c ---- */

/* Whether a resource may name an object of this kind as its input. */
bool is_input_kind(const char *kind);
/* An array of the objects among `files` and `base` that a resource names, and that change. */
json_t *changed_inputs(const LiveStore *source, const json_t *resource, const json_t *files,
                       const json_t *base);
/* Append an effect for each claim that a live resource names, and that only `base` has. */
void add_deleted_claims(FoundEffects *effects, const json_t *live, const json_t *files,
                        const json_t *base);
/* Put one side of the inputs, "before" or "after", in the place of the source's objects. */
void stage_inputs(LiveStore *source, const json_t *inputs, const char *side);

/* ---- own_deployment.c ---- */

/* If the object is an operator's own Deployment, the kind of its resources. Otherwise NULL. */
json_t *kind_served_by(const LiveStore *source, const Recorder *recorder, const json_t *object);
/* Put a report in the results if the edit stops or changes it. One of its files may be NULL. */
void predict_operator_edit(const LiveStore *source, const json_t *kind, const json_t *file,
                           const json_t *base);

/* ---- schema.c ---- */

typedef struct {
    const json_t *edited; /* As it is in the file. */
    const Stored *origin;
    json_t *overlaid;
    const json_t *live; /* These three may be NULL. */
    const json_t *crd;
    const Operator *operator_;
    Results *results;
} EditCheck;

/*
 * The overlaid resource with its CRD's defaults. If the server would refuse it or drop a field, it
 * adds errors with their file and line, and gives NULL. With no CRD, the only errors are a field
 * beside the spec, and a new one that looks like a misspelling of one that the spec reads.
 */
json_t *resource_as_stored(const EditCheck *check);
/* The schema of the resource's version, or NULL. */
const json_t *schema_for(const json_t *crd, const json_t *resource);
/* The names of the fields that a spec's document may read, as the keys of a map. */
json_t *words_after_dots(Pool *pool, const json_t *document);

/* ---- reach.c ---- */

/* Add to the report of `after` what the edit may change in places that no finding covers. */
void add_reach(const Inventory *inventory, const ResourceEdit *edit, const Inspection *before,
               const Inspection *after);
/* Whether a spec says that the pods of a live workload hold data. */
bool pods_hold_data(const Inventory *inventory, const CheckInput *input, const json_t *workload);

/* ---- effects.c ---- */

/* It is left out if it is there already. */
void add_effect(FoundEffects *effects, EffectType type, const char *path, const char *format, ...)
    PRINTF_LIKE(4);
void give_effects(Report *report, const FoundEffects *effects);
/* Add what a new CRD does to a stored resource. */
void add_effects_of_crd(FoundEffects *effects, const json_t *crd, const json_t *resource);
/* Add what the objects before and after a trial show: a new host, or a new, empty claim. */
void add_effects_of_trial(FoundEffects *effects, const json_t *before, const json_t *after);

/* ---- trial_edit.c ---- */

/*
 * The server lets a claim grow only if its class allows that. This gives a trial that holds the
 * classes of the source's claims, to be closed after the last edit. It may be NULL.
 */
Trial *copy_storage_classes(Sandbox *sandbox, const LiveStore *source);
/*
 * Has the operator edit a copy of the live resource `today` and its `objects` into `edited`. Gives
 * {"before", "after", "refused", "hasEdit", "hasCrashed"}: the objects just before the edit and at
 * the end, and what happened between. On failure it gives NULL, and `edited` gets the reason.
 */
json_t *try_edit(Sandbox *sandbox, RecordedResource *edited, const RecordedResource *today,
                 const json_t *objects);

#endif
