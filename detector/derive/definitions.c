/*
 * Declares and compiles the names that a spec's expressions can use: the predefined ones, and the
 * spec's own inputs, lets and fragments.
 */
#include "derive/derivation.h"
#include "derive/spec_keys.h"
#include "expression/functions.h"
#include "expression/scanner.h"

enum { MAX_DEFINITIONS = 1000 };

static Value compute_let(Eval *eval, const Definition *definition, const Frame *frame)
{
    return eval_expr(eval, definition->expression, frame);
}

static Value compute_fragment(Eval *eval, const Definition *definition, const Frame *frame)
{
    return template_expand(eval, definition->fragment, frame);
}

static const char *require_name(Scanner *scanner, Part part)
{
    const char *name = scan_name(scanner);
    if (!name || is_one_of(name, (const char *[]){"true", "false", "null", "in", "has", NULL}))
        part_fail(part, "expected a name, such as total or probe(path, port)");
    return name;
}

static void read_signature(Definition *definition, Part part)
{
    Scanner scanner = {part.pool, part.name, part.name, part.pointer};
    definition->name = require_name(&scanner, part);
    if (scan_symbol(&scanner, "(")) {
        do
            *PUSH(part.pool, definition->parameters, definition->arity) =
                require_name(&scanner, part);
        while (scan_symbol(&scanner, ","));
        scan_require(&scanner, ")");
    }
    if (*scanner.at || definition->arity > MAX_ARGUMENTS)
        part_fail(part, "expected a name with at most %d arguments", MAX_ARGUMENTS);
}

/* Returns false if the name is in use, and cannot be taken from the definition that has it. */
static bool free_name(specdrift_spec *spec, const char *name)
{
    for (size_t i = 0; i < spec->definition_count; i++) {
        Definition *other = &spec->definitions[i];
        if (!same_text(other->name, name))
            continue;
        if (!other->may_be_redefined)
            return false;
        other->name = "";
    }
    return true;
}

static void declare(specdrift_spec *spec, Part section, Definition prototype)
{
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, part_as_map(section).json) {
        Definition definition = prototype;
        Part part = part_field(section, key);
        read_signature(&definition, part);
        const Function *function = function_find(definition.name, false, definition.arity);
        if ((function && !function->may_be_redefined) || !free_name(spec, definition.name))
            part_fail(part, "the name \"%s\" is already in use", definition.name);
        if (spec->definition_count == MAX_DEFINITIONS)
            part_fail(part, "a spec may define at most %d names", MAX_DEFINITIONS);
        definition.slot = spec->definition_count;
        *PUSH(section.pool, spec->definitions, spec->definition_count) = definition;
    }
}

static void define_input(specdrift_spec *spec, const Scope *scope, Part part)
{
    part_allow_keys(part, spec_keys[SECTION_INPUT].keys);
    if (scope->owner->arity)
        part_fail(part, "an input takes no arguments");
    Input input = {spec_read_address(scope, part, part), scope->owner};
    input.address.cluster_scoped = part_flag(part_field(part, "clusterScoped"), false);
    input.address.metadata_only |= part_flag(part_field(part, "metadataOnly"), false);
    *PUSH(scope->pool, spec->inputs, spec->input_count) = input;
}

static void define(specdrift_spec *spec, Scope scope, Definition *definition, Part part)
{
    scope.owner = definition;
    for (size_t i = 0; i < definition->arity; i++) {
        Local *local = NEW(scope.pool, Local);
        *local = (Local){definition->parameters[i], scope.locals};
        scope.locals = local;
    }
    if (definition->compute == compute_fragment)
        definition->fragment = template_compile(&scope, part);
    else if (definition->compute != compute_let)
        define_input(spec, &scope, part);
    else if (!(definition->expression = compile_expression(&scope, part)))
        part_fail(part, "expected an expression");
}

typedef enum { UNSEEN, OPEN, DONE } Visit;

static void refuse_cycles(const Definition *definition, Visit *visits, const Part *parts)
{
    if (visits[definition->slot] == OPEN)
        part_fail(parts[definition->slot], "it is defined in terms of itself");
    if (visits[definition->slot] == DONE)
        return;
    visits[definition->slot] = OPEN;
    for (size_t i = 0; i < definition->use_count; i++)
        refuse_cycles(definition->uses[i], visits, parts);
    visits[definition->slot] = DONE;
}

static const char *const *read_params(Part params)
{
    const char **names = NULL;
    size_t count = 0;
    const char *key;
    const json_t *description;
    EACH_FIELD (key, description, part_as_map(params).json) {
        part_text(part_field(params, key));
        *PUSH(params.pool, names, count) = key;
    }
    *PUSH(params.pool, names, count) = NULL;
    return names;
}

static void declare_predefined_names(specdrift_spec *spec, Part document)
{
    spec->params = read_params(part_field(document, "params"));
    for (const Definition *predefined = predefined_names; predefined->name; predefined++) {
        Definition *definition = PUSH(document.pool, spec->definitions, spec->definition_count);
        *definition = *predefined;
        definition->slot = spec->definition_count - 1;
        definition->fields = same_text(predefined->name, "params") ? spec->params : NULL;
    }
}

Scope spec_define_names(specdrift_spec *spec, Part document)
{
    const Part sections[] = {part_field(document, "inputs"), part_field(document, "let"),
                             part_field(document, "fragments")};
    declare_predefined_names(spec, document);
    size_t slot = spec->definition_count;
    declare(spec, sections[0], (Definition){.compute = compute_input});
    declare(spec, sections[1], (Definition){.compute = compute_let});
    declare(spec, sections[2], (Definition){.compute = compute_fragment});

    Scope scope = {document.pool, spec->definitions, spec->definition_count};
    Part *parts = NEW_ARRAY(scope.pool, Part, spec->definition_count);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        const char *key;
        const json_t *value;
        EACH_FIELD (key, value, sections[i].json) {
            parts[slot] = part_field(sections[i], key);
            define(spec, scope, &spec->definitions[slot], parts[slot]);
            slot++;
        }
    }
    Visit *visits = NEW_ARRAY(scope.pool, Visit, spec->definition_count);
    for (size_t i = 0; i < spec->definition_count; i++)
        refuse_cycles(&spec->definitions[i], visits, parts);
    return scope;
}
