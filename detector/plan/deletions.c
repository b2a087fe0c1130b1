/* Keeps an object until nothing refers to it, and a workload until no Service leads to it. */
#include "plan/deletions.h"

#include "compare/pods.h"
#include "plan/references.h"
#include "plan/traffic.h"

static void add_user(Pool *pool, json_t *index, const char *key, size_t position)
{
    if (!field_of(index, key))
        put(pool, index, key, new_array(pool));
    json_t *users = json_object_get(index, key);
    const json_t *last = json_array_get(users, json_array_size(users) - 1);
    if (!last || (size_t)json_integer_value(last) != position)
        append(pool, users, new_integer(pool, (int64_t)position));
}

static const char *label_text(Pool *pool, const char *key, const json_t *value)
{
    return format_text(pool, "%s=%s", key, json_is_string(value) ? json_string_value(value) : "");
}

static void add_step(Pool *pool, Users *users, size_t position)
{
    Step *step = &users->steps[position];
    const json_t *names = names_other_objects(step) ? names_referred_to(step) : NULL, *each;
    EACH_ITEM (each, names)
        add_user(pool, users->by_name, json_string_value(each), position);
    const char *key;
    EACH_FIELD (key, each,
                step_is_for(step, "Service") ? dig(step_before(step), "spec.selector") : NULL) {
        add_user(pool, users->by_label, label_text(pool, key, each), position);
        break;
    }
}

Users find_users(Pool *pool, Step *steps, size_t count)
{
    Users users = {steps, new_object(pool), new_object(pool)};
    bool has_deletion = false;
    for (size_t i = 0; i < count; i++)
        has_deletion |= steps[i].action == ACTION_DELETE;
    for (size_t i = 0; has_deletion && i < count; i++)
        add_step(pool, &users, i);
    return users;
}

static void wait_for_each(Step *deletion, const Users *users, const json_t *positions,
                          void (*wait)(Step *deletion, Step *user))
{
    const json_t *position;
    EACH_ITEM (position, positions) {
        Step *user = &users->steps[json_integer_value(position)];
        if (user != deletion && share_namespace(deletion, user))
            wait(deletion, user);
    }
}

void delay_deletion(Step *deletion, const Users *users)
{
    Pool *pool = deletion->comparison->pool;
    wait_for_each(deletion, users, field_of(users->by_name, deletion->comparison->identity.name),
                  wait_until_unused);
    const json_t *labels = dig(pod_template_of(step_before(deletion)), "metadata.labels"), *value;
    const char *key;
    EACH_FIELD (key, value, labels)
        wait_for_each(deletion, users, field_of(users->by_label, label_text(pool, key, value)),
                      wait_until_drained);
}
