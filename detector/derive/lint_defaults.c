/*
 * Checks the defaults that a spec repeats from the CRD. The server fills them in, but a resource
 * that comes from git lacks them.
 */
#include "derive/lint.h"

/* Gives null unless the CRD has a scalar default for the field. */
static Value default_of(Lint *lint, const SchemaField *field)
{
    Value value = value_from_json(lint->pool, dig(field->schema, "default"), NULL);
    return value.kind < VALUE_LIST && field->read_at ? value : NULL_VALUE;
}

static const char *spelled(Lint *lint, Value value)
{
    return encode_json(lint->pool, value_scalar_json(lint->pool, value));
}

static bool may_be(FieldSet set, Value value)
{
    for (size_t i = 0; i < set.literal_count; i++)
        if (value_equal(set.literals[i], value))
            return true;
    return false;
}

void lint_check_fallback(Lint *lint, FieldSet fields, FieldSet fallback)
{
    /* Of several fields that the argument may be, the fallback may be meant for only one. */
    const SchemaField *unmatched = NULL;
    for (const SchemaField *field = fields.fields; fields.count-- > 0; field++) {
        Value value = default_of(lint, field);
        if (value.kind == VALUE_NULL || field->has_fallback)
            continue;
        if (!fallback.literal_count || may_be(fallback, value))
            return;
        unmatched = field;
    }
    if (unmatched)
        lint_report(lint, "warning", unmatched->read_at->pointer, unmatched->read_at->offset,
                    format_text(lint->pool,
                                "the CRD's default for %s is %s, and first() gives another",
                                unmatched->path, spelled(lint, default_of(lint, unmatched))));
}

void lint_require_fallback(Lint *lint, FieldSet fields, const FieldSet *compared_with)
{
    for (const SchemaField *field = fields.fields; fields.count-- > 0; field++) {
        Value value = default_of(lint, field);
        /* Null already acts as false and as "". It compares like any other value that differs. */
        bool acts_as_null = value.kind == VALUE_NULL ||
                            (value.kind == VALUE_BOOL && !value.boolean) ||
                            (value.kind == VALUE_TEXT && !value.count);
        if (acts_as_null || field->has_fallback ||
            (compared_with && !may_be(*compared_with, value)))
            continue;
        lint_report(lint, "warning", field->read_at->pointer, field->read_at->offset,
                    format_text(lint->pool,
                                "the CRD's default for %s is %s, which a resource from git lacks; "
                                "repeat it with first()",
                                field->path, spelled(lint, value)));
    }
}
