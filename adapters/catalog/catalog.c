/* Loads the specs, their params and the ignore rules, and finds the spec for a kind. */
#include "catalog/catalog.h"

#include "catalog/recordings.h"
#include "manifest/manifest.h"
#include "support/spelling.h"

#define LIVE_POINTER "/live/"

bool is_live_object_error(const specdrift_error *error, size_t *index)
{
    if (!starts_with(error->pointer, LIVE_POINTER))
        return false;
    if (index)
        *index = strtoul(error->pointer + strlen(LIVE_POINTER), NULL, 10);
    return true;
}

bool failed_in_file(Failure *failure, const char *path, Position start,
                    const specdrift_error *error)
{
    if (!*path)
        return failed(failure, "%s", error->message);
    /* The pointer of a live object picks the object, and names no place inside it. */
    const char *pointer = is_live_object_error(error, NULL) ? "" : error->pointer;
    Position at = document_locate(path, start, pointer, error->offset);
    return failed(failure, "%s:%d:%d: %s", path, at.line ? at.line : 1, at.column ? at.column : 1,
                  error->message);
}

/* Only two steps of the pointer are shown, because it may go on into the text of an annotation. */
void catalog_hide_cause(const Catalog *catalog, specdrift_error *error)
{
    const char *place = is_live_object_error(error, NULL) ? "a live object"
                        : *error->pointer                 ? error->pointer
                                                          : "it";
    size_t length = 0;
    for (int step = 0; step < 2 && place[length]; step++)
        length += 1 + strcspn(place + length + 1, "/");
    if (catalog->hide_values)
        snprintf(error->message, sizeof error->message,
                 "%.*s cannot be checked; a run without --hide-values gives the cause", (int)length,
                 place);
}

bool is_in_group(const char *api_version, const char *group)
{
    const char *slash = strchr(api_version, '/');
    size_t length = slash ? (size_t)(slash - api_version) : 0;
    return strlen(group) == length && strncmp(api_version, group, length) == 0;
}

Operator operator_of(specdrift_spec *spec, const json_t *document, bool built_in)
{
    const json_t *version = json_array_get(dig(document, "resource.versions"), 0);
    return (Operator){
        .spec = spec,
        .document = document,
        .name = text_at(document, "name"),
        .group = text_at(document, "resource.group"),
        .kind = text_at(document, "resource.kind"),
        .objects_in = text_at(document, "resource.objectsIn"),
        .api_version =
            xprintf("%s/%s", text_at(document, "resource.group"), json_string_value(version)),
        .built_in = built_in,
        .params = json_object(),
    };
}

static void operator_free(Operator *operator_)
{
    if (!operator_->spec)
        json_decref((json_t *)operator_->document);
    forget_recordings(operator_);
    specdrift_spec_free(operator_->spec);
    free(operator_->api_version);
    json_decref(operator_->params);
}

bool catalog_add_built_in(Catalog *catalog, Failure *failure)
{
    for (size_t i = 0; specdrift_builtin_name(i); i++) {
        specdrift_spec *spec;
        specdrift_error error;
        if (specdrift_spec_builtin(&spec, specdrift_builtin_name(i), &error) != SPECDRIFT_OK)
            return failed(failure, "the built-in spec %s: %s: %s", specdrift_builtin_name(i),
                          error.pointer, error.message);
        *APPEND(catalog->operators, catalog->count) =
            operator_of(spec, specdrift_spec_document(spec), true);
    }
    return true;
}

specdrift_spec *spec_load_file(const char *path, Failure *failure)
{
    json_t *document = document_load(path, REPEATED_KEY_FAILS, failure);
    specdrift_spec *spec = NULL;
    specdrift_error error;
    if (document && specdrift_spec_load(&spec, document, &error) != SPECDRIFT_OK)
        failed_in_file(failure, path, (Position){0}, &error);
    json_decref(document);
    return spec;
}

bool catalog_add_file(Catalog *catalog, const char *path, Failure *failure)
{
    specdrift_spec *spec = spec_load_file(path, failure);
    if (!spec)
        return false;
    Operator added = operator_of(spec, specdrift_spec_document(spec), false);
    for (size_t i = catalog->count; i-- > 0;) {
        Operator *other = &catalog->operators[i];
        if (!same_text(other->name, added.name) &&
            !(same_text(other->group, added.group) && same_text(other->kind, added.kind)))
            continue;
        if (!other->built_in) {
            operator_free(&added);
            return failed(failure, "%s: the spec %s already has this name or kind", path,
                          other->name);
        }
        operator_free(other);
        memmove(other, other + 1, (--catalog->count - i) * sizeof *other);
    }
    *APPEND(catalog->operators, catalog->count) = added;
    return true;
}

bool failed_on_spec_name(Failure *failure, const Catalog *catalog, const char *name)
{
    Suggestion suggestion = {name};
    for (size_t i = 0; i < catalog->count; i++)
        suggestion_consider(&suggestion, catalog->operators[i].name);
    if (suggestion.best)
        return failed(failure, "there is no spec \"%s\"; did you mean \"%s\"?", name,
                      suggestion.best);
    return failed(failure, "there is no spec \"%s\"; `specdrift specs` lists them", name);
}

static bool failed_on_param(Failure *failure, const Operator *operator_, const char *param)
{
    Buffer known = {0};
    const char *name;
    const json_t *description;
    json_object_foreach (dig(operator_->document, "params"), name, description)
        buffer_printf(&known, "%s%s", known.length ? ", " : "", name);
    failed(failure, "--set: the spec %s has no param \"%s\"; it has %s", operator_->name, param,
           known.length ? known.bytes : "none");
    buffer_free(&known);
    return false;
}

bool catalog_set_param(Catalog *catalog, const char *assignment, Failure *failure)
{
    const char *value = strchr(assignment, '=');
    size_t dot = strcspn(assignment, ".=");
    if (!value || assignment[dot] != '.' || !value[1])
        return failed(failure, "--set takes SPEC.PARAM=VALUE, with a value that is not empty");
    char *name = xstrndup(assignment, (size_t)(value - assignment));
    name[dot] = '\0';
    const char *param = name + dot + 1;
    const Operator *operator_ = catalog_named(catalog, name);
    bool ok = true;
    if (!operator_)
        ok = failed_on_spec_name(failure, catalog, name);
    else if (!json_object_get(dig(operator_->document, "params"), param))
        ok = failed_on_param(failure, operator_, param);
    else
        json_object_set_new(operator_->params, param, json_of_text(value + 1));
    free(name);
    return ok;
}

bool catalog_add_rules(Catalog *catalog, const char *path, Failure *failure)
{
    json_t *rules = document_load(path, REPEATED_KEY_FAILS, failure);
    specdrift_error error;
    bool ok = rules && (specdrift_rules_validate(rules, &error) == SPECDRIFT_OK ||
                        failed_in_file(failure, path, (Position){0}, &error));
    if (ok && !catalog->rules) {
        catalog->rules = json_pack("{sis[]s[]}", "specdrift", 1, "waivers", "rewrites");
        catalog->waiver_origins = json_array();
    }
    for (size_t i = 0; ok && i < json_array_size(dig(rules, "waivers")); i++)
        json_array_append_new(
            catalog->waiver_origins,
            json_pack("{sosI}", "file", json_of_text(path), "index", (json_int_t)i));
    if (ok) {
        json_array_extend(dig(catalog->rules, "waivers"), dig(rules, "waivers"));
        json_array_extend(dig(catalog->rules, "rewrites"), dig(rules, "rewrites"));
        specdrift_rules_free(catalog->loaded_rules);
        ok = specdrift_rules_load(&catalog->loaded_rules, catalog->rules, &error) == SPECDRIFT_OK ||
             failed(failure, "%s: %s", path, error.message);
    }
    json_decref(rules);
    return ok;
}

bool catalog_add_crds(Catalog *catalog, const char *path, Failure *failure)
{
    json_t *objects = manifest_load(path, failure);
    bool ok = objects != NULL;
    catalog->crds = catalog->crds ? catalog->crds : json_array();
    size_t before = json_array_size(catalog->crds);
    json_t *object;
    EACH_ITEM (object, objects) {
        if (!ok || !same_text(text_at(object, "kind"), "CustomResourceDefinition"))
            continue;
        if (!*text_at(object, "spec.group") || !*text_at(object, "spec.names.kind"))
            ok = failed(failure, "%s: the CRD %s needs spec.group and spec.names.kind", path,
                        text_at(object, "metadata.name"));
        json_array_append(catalog->crds, object);
    }
    json_decref(objects);
    return ok && (json_array_size(catalog->crds) > before ||
                  failed(failure, "%s: it holds no CustomResourceDefinition", path));
}

void catalog_free(Catalog *catalog)
{
    for (size_t i = 0; i < catalog->count; i++)
        operator_free(&catalog->operators[i]);
    free(catalog->operators);
    json_decref(catalog->rules);
    json_decref(catalog->waiver_origins);
    specdrift_rules_free(catalog->loaded_rules);
    json_decref(catalog->crds);
}

const Operator *catalog_find(const Catalog *catalog, const char *api_version, const char *kind)
{
    for (size_t i = 0; i < catalog->count; i++)
        if (same_text(catalog->operators[i].kind, kind) &&
            is_in_group(api_version, catalog->operators[i].group))
            return &catalog->operators[i];
    return NULL;
}

json_t *catalog_kinds(const Catalog *catalog)
{
    json_t *kinds = json_array();
    for (size_t i = 0; i < catalog->count; i++) {
        const Operator *each = &catalog->operators[i];
        json_array_append_new(kinds, json_pack("{ss ss ss}", "apiVersion", each->api_version,
                                               "kind", each->kind, "plural",
                                               text_at(each->document, "resource.plural")));
    }
    return kinds;
}

const Operator *catalog_named(const Catalog *catalog, const char *name)
{
    for (size_t i = 0; i < catalog->count; i++)
        if (same_text(catalog->operators[i].name, name))
            return &catalog->operators[i];
    return NULL;
}

specdrift_options catalog_options(const Catalog *catalog, const Operator *operator_)
{
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    options.audits = catalog->audits;
    options.strict = catalog->strict;
    options.keep_overrides = catalog->keep_overrides;
    options.allow_data_loss = catalog->allow_data_loss;
    options.manager = catalog->manager;
    options.loaded_rules = catalog->loaded_rules;
    options.crds = catalog->crds;
    options.params = operator_ ? operator_->params : NULL;
    return options;
}

const json_t *crd_for(const json_t *crds, const json_t *object)
{
    const json_t *crd;
    EACH_ITEM (crd, crds)
        if (same_text(text_at(crd, "spec.names.kind"), text_at(object, "kind")) &&
            is_in_group(text_at(object, "apiVersion"), text_at(crd, "spec.group")))
            return crd;
    return NULL;
}
