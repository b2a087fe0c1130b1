/* Groups a resource's derived objects by kind and by name. */
#include "check/derived_objects.h"

/* Each left-over object lists these causes, and a finding shows no more than this many. */
enum { MAX_CAUSES = 32 };

static size_t position_of(DerivedKinds kinds, const char *kind)
{
    size_t at = 0;
    while (at < kinds.count && !same_text(kinds.items[at].kind, kind))
        at++;
    return at;
}

static void add_to_kind(Pool *pool, DerivedKind *kind, const DerivedObject *object)
{
    if (object->identity.name)
        put(pool, kind->names, object->identity.name, json_true());
    else
        kind->has_unnamed = true;
    if (trace_has_field(object->wanted.because) && kind->cause_count++ < MAX_CAUSES)
        kind->because = trace_join(pool, kind->because, object->wanted.because);
}

DerivedKinds derived_kinds(Pool *pool, DerivedObjects objects)
{
    DerivedKinds kinds = {0};
    for (size_t i = 0; i < objects.count; i++) {
        const char *kind = objects.items[i].identity.kind;
        size_t at = position_of(kinds, kind);
        if (at >= kinds.count)
            *PUSH(pool, kinds.items, kinds.count) = (DerivedKind){kind, new_object(pool)};
        add_to_kind(pool, &kinds.items[at], &objects.items[i]);
    }
    return kinds;
}

DerivedKind derived_kind_named(DerivedKinds kinds, const char *kind)
{
    size_t at = position_of(kinds, kind);
    return at < kinds.count ? kinds.items[at] : (DerivedKind){kind};
}

static int rank_of(const DerivedObject *object)
{
    return is_true(object->wanted) ? 2 : object->wanted.kind != VALUE_BOOL;
}

/* Two objects of one kind and name are the same, unless they have different live objects. */
static const char *key_of(Pool *pool, const DerivedObject *object)
{
    Identity live = identity_of(object->live);
    const char *parts[] = {object->identity.kind, object->identity.name, live.name,
                           live.api_version, live.namespace};
    Text key = {.pool = pool};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        text_add_listed(&key, "\n", parts[i] ? parts[i] : "");
    return text_string(&key);
}

const bool *find_superseded(Pool *pool, DerivedObjects objects)
{
    bool *superseded = NEW_ARRAY(pool, bool, objects.count);
    Names winners = names_new(pool, objects.count);
    for (size_t i = 0; i < objects.count; i++) {
        if (!objects.items[i].identity.name)
            continue;
        const char *key = key_of(pool, &objects.items[i]);
        size_t rival = names_get(winners, key);
        bool wins =
            rival == NOWHERE || rank_of(&objects.items[i]) >= rank_of(&objects.items[rival]);
        if (wins)
            names_set(winners, key, i);
        if (rival != NOWHERE)
            superseded[wins ? rival : i] = true;
    }
    return superseded;
}
