/* Compares env vars, whose order can matter because $(NAME) sees only earlier ones. */
#include "compare/comparators.h"
#include "compare/entries.h"
#include "compare/equality.h"

const char *env_text(Value variable)
{
    const Value *value = is_unset(variable) ? NULL : value_member(variable, "value");
    return value && value->kind == VALUE_TEXT ? value->text : "";
}

const char *next_reference(Pool *pool, const char **cursor)
{
    for (const char *at = *cursor; (at = strchr(at, '$')); at++) {
        const char *end = at[1] == '(' ? strchr(at, ')') : NULL;
        if (end) {
            *cursor = end + 1;
            return copy_bytes(pool, at + 2, (size_t)(end - at) - 2);
        }
        if (at[1] == '(')
            break;
        at += at[1] == '$'; /* $$ is a plain $. */
    }
    return NULL;
}

/* Whether a repeated name's earlier value is still used, as in PATH=/a, PATH=$(PATH):/b. */
static bool reads_hidden_entry(const Pairing *pairing)
{
    Pool *pool = pairing->comparison->pool;
    Value desired = *pairing->list->desired;
    Names seen = names_new(pool, desired.count);
    for (size_t i = 0; i < desired.count; i++) {
        const char *cursor = env_text(desired.items[i]);
        for (const char *name; (name = next_reference(pool, &cursor));)
            if (names_get(seen, name) != NOWHERE && names_get(pairing->desired, name) >= i)
                return true;
        if (pairing->desired_keys[i])
            names_set(seen, pairing->desired_keys[i], i);
    }
    return false;
}

/* Pairing by name would lose the earlier value, so the variables are compared as a sequence. */
static void compare_sequence(const Pairing *pairing)
{
    Comparison *comparison = pairing->comparison;
    Place list = *pairing->list;
    json_t *ours = new_array(comparison->pool);
    for (size_t i = 0; i < pairing->live_count; i++) {
        const char *key = pairing->live_keys[i];
        Place entry = place_of_item(&list, key, i, NULL, json_array_get(list.live, i));
        if (key && names_get(pairing->desired, key) != NOWHERE)
            append(comparison->pool, ours, entry.live);
        else
            compare_place(comparison, &entry);
    }
    Place narrowed = list;
    narrowed.live = ours;
    if (equality_at(comparison, &narrowed) != DIFFERENT)
        return;
    Finding *finding = add_finding(comparison, &list, FINDING_CHANGED);
    for (size_t i = 0; i < pairing->live_count; i++) {
        Place entry =
            place_of_item(&list, pairing->live_keys[i], i, NULL, json_array_get(list.live, i));
        if (entry.key && names_get(pairing->desired, entry.key) != NOWHERE)
            add_edit(comparison, finding, (Edit){EDIT_REMOVE, &entry});
    }
    for (size_t i = 0; i < list.desired->count; i++) {
        Place entry =
            place_of_item(&list, pairing->desired_keys[i], 0, &list.desired->items[i], NULL);
        edit_to_desired(comparison, finding, &entry);
    }
}

bool has_references(Value variables)
{
    for (size_t i = 0; i < variables.count; i++)
        if (strstr(env_text(variables.items[i]), "$("))
            return true;
    return false;
}

void compare_env(Comparison *comparison, const Place *place)
{
    if (has_references(*place->desired)) {
        Pairing pairing = pair_entries(comparison, place);
        if (reads_hidden_entry(&pairing)) {
            compare_sequence(&pairing);
            return;
        }
    }
    compare_entries(comparison, place);
}
