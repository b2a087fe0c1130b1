/*
 * specdrift: finds drift between a Kubernetes custom resource and the objects derived from it.
 *
 * The library does no I/O, reads no clock and keeps no global state. It allocates through
 * jansson's allocator. These rules hold for every function:
 *
 * - Arguments are borrowed and never changed.
 * - The result comes first, belongs to the caller, and is NULL after a failure.
 * - `options` and `error` may be NULL.
 * - Finding drift is a success.
 */
#ifndef SPECDRIFT_H
#define SPECDRIFT_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define SPECDRIFT_API __attribute__((visibility("default")))
#else
#define SPECDRIFT_API
#endif

#define SPECDRIFT_VERSION "1.0.0"

/** The version of the library in use, which may be newer than SPECDRIFT_VERSION. */
SPECDRIFT_API const char *specdrift_version(void);

/* ---- Errors ---- */

typedef enum {
    SPECDRIFT_OK = 0,
    SPECDRIFT_INVALID = 1,  /**< Bad input, or input past a limit. */
    SPECDRIFT_NO_MEMORY = 2 /**< An allocation failed. Nothing has leaked. */
} specdrift_status;

typedef struct {
    char message[512]; /**< One line that names the field and the cause. */
    /**
     * Where the fault is, as a JSON Pointer into the spec, the rules or the resource; "" if none.
     * For a fault in a live object it is "/live/N", where N is the object's index in `objects`.
     * The one live object of specdrift_compare() is "/live/0".
     */
    char pointer[256];
    int offset; /**< For a fault in an expression, its byte offset in that string; else -1. */
} specdrift_error;

/* ---- Specs: what an operator derives from its custom resource ---- */

/** A compiled spec. It is immutable, so threads may share it. */
typedef struct specdrift_spec specdrift_spec;

/** Compile a spec from the JSON form of a spec file. */
SPECDRIFT_API specdrift_status specdrift_spec_load(specdrift_spec **out, const json_t *document,
                                                   specdrift_error *error);

/** Compile the built-in spec of that name. */
SPECDRIFT_API specdrift_status specdrift_spec_builtin(specdrift_spec **out, const char *name,
                                                      specdrift_error *error);

/** The name of each built-in spec in turn, then NULL. */
SPECDRIFT_API const char *specdrift_builtin_name(size_t index);

/** The document that a spec was compiled from. It lives as long as the spec. */
SPECDRIFT_API const json_t *specdrift_spec_document(const specdrift_spec *spec);

/**
 * Look for mistakes in a spec. Unless `crd` is NULL, also check the spec against that CRD.
 * Gives an array of {"severity": "error" | "warning", "message", "pointer", "offset"}.
 */
SPECDRIFT_API specdrift_status specdrift_spec_lint(json_t **out, const specdrift_spec *spec,
                                                   const json_t *crd, specdrift_error *error);

/** Release a spec. Accepts NULL. */
SPECDRIFT_API void specdrift_spec_free(specdrift_spec *spec);

/* ---- Comparators of your own ---- */

/** Collects what a comparator expects of one live object. */
typedef struct specdrift_expectations specdrift_expectations;

/**
 * Called for each live object. It states with specdrift_expect() what the object should hold;
 * each difference becomes a finding, and the library makes the patch. Any result other than
 * SPECDRIFT_OK fails the whole call.
 */
typedef specdrift_status (*specdrift_comparator)(specdrift_expectations *expectations,
                                                 const json_t *resource, const json_t *live,
                                                 void *context);

/**
 * Expect `value` at `path`, such as "spec.template.spec.containers[server].env[MODE]".
 * A NULL value expects the place to be absent. `because`, which may be NULL, is the path of
 * the resource's field that asks for it. What a comparator expects overrides the spec.
 */
SPECDRIFT_API specdrift_status specdrift_expect(specdrift_expectations *expectations,
                                                const char *path, const json_t *value,
                                                const char *because);

/* ---- Options ---- */

/** Rules that are read once for many calls. They are immutable, so threads may share them. */
typedef struct specdrift_rules specdrift_rules;

/** Start from SPECDRIFT_OPTIONS_INIT. Later versions only add members at the end. */
typedef struct {
    unsigned version;
    bool strict;   /**< Every extra entry is a finding with a patch, whoever wrote it. */
    bool complete; /**< No objects exist but those given, so any other is missing. */
    /** An array of kinds that `complete` does not cover, because they could not be read. */
    const json_t *unreadable_kinds;
    const char *manager;  /**< The operator's field manager, beside any that the spec names. */
    const json_t *params; /**< An object of values for the spec's params. */
    const json_t *rules;  /**< The JSON form of a rules file: waivers and image rewrites. */
    specdrift_comparator comparator;
    void *comparator_context;
    /* The members from here on came with version 2. */
    /** An array of CustomResourceDefinitions, which give custom kinds their keys and defaults. */
    const json_t *crds;
    bool keep_overrides; /**< Patches leave a hand edit alone unless the resource sets the field. */
    bool allow_data_loss; /**< The plan does not withhold a step that could lose data. */
    bool hide_values;     /**< The masked report shows paths, and no text from any object. */
    /** They apply ahead of `rules`, which each call has to read anew. */
    const specdrift_rules *loaded_rules;

    /* The members from here on came with version 3. The JSON ones are arrays. */
    /** What people edited by hand is drift, and a resource is in sync only if its workloads were
     * compared. */
    bool audits;
    const json_t *managers;            /**< Further field managers that count as the operator. */
    const json_t *allow_data_loss_for; /**< The {"kind", "name"} of objects that may lose data. */
    /** The {"kind", "name", "path"} of places where a dry run showed that the live value stays. */
    const json_t *admitted;
    /** The same, with "name" optional, of places that are written once: any live value is right. */
    const json_t *create_only;
    /**
     * Entries of a step's "reliesOn" that do not exist, or whose "reason" says why they won't do.
     * {"kind": "HorizontalPodAutoscaler"} says that you could not list those.
     */
    const json_t *unavailable;
    const char *server_version; /**< The API server's, such as "v1.30.4". NULL for a current one. */
} specdrift_options;

#define SPECDRIFT_OPTIONS_INIT                                                                     \
    {                                                                                              \
        3, false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL,      \
            false, NULL, NULL, NULL, NULL, NULL, NULL                                              \
    }

/** Check a rules document ahead of its use. */
SPECDRIFT_API specdrift_status specdrift_rules_validate(const json_t *rules,
                                                        specdrift_error *error);

/** Check a rules document and index it, for the option `loaded_rules`. */
SPECDRIFT_API specdrift_status specdrift_rules_load(specdrift_rules **out, const json_t *document,
                                                    specdrift_error *error);

/** Release loaded rules. Accepts NULL. */
SPECDRIFT_API void specdrift_rules_free(specdrift_rules *rules);

/* ---- Finding drift ---- */

/** The result for one resource. */
typedef struct specdrift_report specdrift_report;

/**
 * Compare a custom resource with an array of live objects, which may hold unrelated ones.
 * With a comparator in `options`, `spec` may be NULL: that comparator alone then decides.
 */
SPECDRIFT_API specdrift_status specdrift_check(specdrift_report **out, const specdrift_spec *spec,
                                               const json_t *resource, const json_t *objects,
                                               const specdrift_options *options,
                                               specdrift_error *error);

/**
 * Compare a complete desired object with the live one, with no spec. A NULL `live` is a missing
 * object. A comparator in `options` gets the desired object as its resource.
 */
SPECDRIFT_API specdrift_status specdrift_compare(specdrift_report **out, const json_t *desired,
                                                 const json_t *live,
                                                 const specdrift_options *options,
                                                 specdrift_error *error);

/**
 * Compare an array of complete desired objects with an array of live ones, in one report on their
 * `owner`. A desired object with no live one is to be created. A live object that is not desired
 * is to be deleted if `owner` is its only owner; `live` may also hold unrelated objects.
 */
SPECDRIFT_API specdrift_status specdrift_compare_all(specdrift_report **out, const json_t *owner,
                                                     const json_t *desired, const json_t *live,
                                                     const specdrift_options *options,
                                                     specdrift_error *error);

/**
 * What to fetch for specdrift_check(): an array of {"apiVersion", "kind", "namespace", "name",
 * "role"}. The role is "derived", "input" or "owned". An entry with no "name" stands for all
 * objects of its kind, in any namespace if its "namespace" is "". For the role "owned", only the
 * objects with an owner reference to the resource are needed.
 * "metadataOnly": true says that an object's metadata is enough. With a NULL `resource`, it gives
 * every kind that any resource could need, without names.
 */
SPECDRIFT_API specdrift_status specdrift_needs(json_t **out, const specdrift_spec *spec,
                                               const json_t *resource,
                                               const specdrift_options *options,
                                               specdrift_error *error);

/**
 * What a resource should derive: {"objects", "notes"}, and a "verdict" with its "reason" if the
 * operator skips or refuses it. What cannot be known is left out, with a note. `objects` holds
 * the inputs, and may be NULL. With `masked`, secret values are hidden.
 */
SPECDRIFT_API specdrift_status specdrift_render(json_t **out, const specdrift_spec *spec,
                                                const json_t *resource, const json_t *objects,
                                                bool masked, const specdrift_options *options,
                                                specdrift_error *error);

/* ---- Reading a report ---- */

SPECDRIFT_API bool specdrift_report_needs_updating(const specdrift_report *report);

/**
 * The whole report, as one entry of "resources" in docs/reports.md: its "verdict", and "objects"
 * that each have an "action", "findings" and a "patch". Its "plan" says in which order, and
 * whether, to repair them. Nothing in it is masked. It lives as long as the report.
 */
SPECDRIFT_API const json_t *specdrift_report_json(const specdrift_report *report);

/** The same with secret values hidden, and without the patches that hold any. Fit for logs. */
SPECDRIFT_API specdrift_status specdrift_report_masked(json_t **out, const specdrift_report *report,
                                                       specdrift_error *error);

/**
 * Whether it mattered that an object had no managedFields. If you hold objects without them,
 * fetch them whole and ask again only when this is true.
 */
SPECDRIFT_API bool specdrift_report_lacks_managed_fields(const specdrift_report *report);

/** Release a report. Accepts NULL. */
SPECDRIFT_API void specdrift_report_free(specdrift_report *report);

/**
 * A patch as the body of a request. Use this and not json_dumps(): the API server compares the
 * values of `test` operations as text, so they must be escaped as Go escapes them.
 * Release it with specdrift_text_free().
 */
SPECDRIFT_API specdrift_status specdrift_patch_encode(char **out, const json_t *patch,
                                                      specdrift_error *error);

/* ---- Fixture pairs ---- */

/**
 * Check a resource and its objects against the JSON form of an expect.yaml, and verify that once
 * the patches are applied, no further patch is needed.
 * Gives {"failures": [text], "actual": the expectation that would pass}.
 */
SPECDRIFT_API specdrift_status specdrift_fixture_run(json_t **out, const specdrift_spec *spec,
                                                     const json_t *resource, const json_t *objects,
                                                     const json_t *expectation,
                                                     specdrift_error *error);

/* ---- Probing an operator for update faults ---- */

/**
 * What to try on a sample resource: {"fields", "inputs"}. A field has a "name", the "keys" that
 * lead to it inside the spec, its "values", the "base" spec to try them in, and "contexts": further
 * specs, in case it does nothing in the first. "bound" names the fields that a rule of the schema
 * ties to it, and "extremes" has further values that are worth trying only for a crash, also in the
 * context "switchedOn", if there is one. A key such as {"name": "web"} picks an item of a list.
 * "inputs" has the objects that values name, by name.
 */
SPECDRIFT_API specdrift_status specdrift_probe_fields(json_t **out, const json_t *crd,
                                                      const json_t *sample, specdrift_error *error);

/**
 * Compare an installation that was edited into a state with one that was created in it. Each is
 * {"resource", "objects"}, in a namespace of its own. `twins` is an array of pairs of fresh
 * installations; what differs within a pair is not compared. Gives {"objects", "undecided"}: each
 * object has "findings" and the "type" stale, missing or leftover. With `masked`, secret values
 * are hidden. The edited one may have "earlierSpecs", whose values are never taken for history, and
 * the "claims" that its StatefulSets have made.
 */
SPECDRIFT_API specdrift_status specdrift_probe_judge(json_t **out, const json_t *fresh,
                                                     const json_t *edited, const json_t *twins,
                                                     bool masked, const specdrift_options *options,
                                                     specdrift_error *error);

/* ---- Recordings: what an operator derived afresh, in place of a spec ---- */

/**
 * Make the recording of a resource, in the format of docs/no-spec.md. `trials` has "runs": two
 * fresh installations, each {"resource", "objects"}. It may also have "inputs", the objects that
 * the runs were given; "lacked", the names of those that could not be given; "environment", a map
 * of the operator's variables; "program" and "deployment", the operator's own; and the flags
 * "hadEnvironment" and "readPods". "unread" describes what the operator asked for in vain.
 * "sought", "placeholderFor" and "lackedKind" go into the recording as they are.
 * "secrets" are the Secrets whose real data the first run had, and the second an altered form of;
 * if it could not, "withoutScrambling" has the objects made of that form. With `masked`, secret
 * values are left unchecked.
 */
SPECDRIFT_API specdrift_status specdrift_recording_make(json_t **out, const json_t *resource,
                                                        const json_t *trials, bool masked,
                                                        specdrift_error *error);

/** Like specdrift_check(), with a recording of the resource for a spec. */
SPECDRIFT_API specdrift_status specdrift_recording_check(
    specdrift_report **out, const json_t *recording, const json_t *resource, const json_t *objects,
    const specdrift_options *options, specdrift_error *error);

/* ---- Health and status writes ---- */

/**
 * kstatus's verdict on an object at `now`, in seconds since 1970: {"status", "message"}.
 * Given an array of objects, the verdict of the worst, which its message names.
 */
SPECDRIFT_API specdrift_status specdrift_health(json_t **out, const json_t *object, int64_t now,
                                                specdrift_error *error);

/**
 * What a CustomResourceDefinition does to status writes: {"name", "versions"}, as in
 * docs/doctor.md. `shipped`, which may be NULL, is the one that the operator was built for.
 */
SPECDRIFT_API specdrift_status specdrift_crd_diagnose(json_t **out, const json_t *crd,
                                                      const json_t *shipped,
                                                      specdrift_error *error);

/** What writing this resource's status would do: {"update", "updateStatus", "prunedSpec"}. */
SPECDRIFT_API specdrift_status specdrift_status_predict(json_t **out, const json_t *crd,
                                                        const json_t *resource,
                                                        specdrift_error *error);

/* ---- The same through JSON text ---- */

/**
 * Make one call in JSON text, for callers that hold no jansson values. `request` is an object
 * whose "call" names a function above and whose other keys are its arguments; docs/embedding.md
 * lists them. `spec` may be NULL. Release the answer with specdrift_text_free().
 */
SPECDRIFT_API specdrift_status specdrift_call(char **out, const specdrift_spec *spec,
                                              const char *request, size_t length,
                                              specdrift_error *error);

/** Release text that the library returned. Accepts NULL. */
SPECDRIFT_API void specdrift_text_free(char *text);

#ifdef __cplusplus
}
#endif

#endif
