/* Collects where the needed objects of a kind are, and widens the lists as they grow in number. */
#include "inventory/scopes.h"

/* The narrow lists of a kind are made in turn, so each adds a round trip to the audit. */
enum { MOST_LISTS = 12 };

static bool has_scope(const Scopes *scopes, const char *namespace, const char *name)
{
    return json_object_get(json_object_get(scopes->names, namespace), name);
}

static void add_scope(Scopes *scopes, const char *namespace, const char *name)
{
    if (has_scope(scopes, namespace, name) || has_scope(scopes, namespace, "") ||
        has_scope(scopes, "", name) || has_scope(scopes, "", ""))
        return;
    if (!scopes->names || (!*namespace && !*name)) {
        scopes_free(scopes);
        scopes->names = json_object();
    }
    json_t *names = json_object_get(scopes->names, namespace);
    if (!names || !*name) {
        scopes->count -= json_object_size(names);
        json_object_set_new_nocheck(scopes->names, namespace, names = json_object());
    }
    json_object_set_new_nocheck(names, name, json_true());
    scopes->count++;
}

static Scopes widened(const Scopes *scopes, bool keeps_namespaces, bool keeps_names)
{
    Scopes wider = {0};
    const char *namespace, *name;
    json_t *names, *unused;
    json_object_foreach (scopes->names, namespace, names)
        json_object_foreach (names, name, unused)
            add_scope(&wider, keeps_namespaces ? namespace : "", keeps_names ? name : "");
    return wider;
}

void scopes_add(Scopes *scopes, const char *namespace, const char *name)
{
    add_scope(scopes, namespace, name);
    if (scopes->count <= MOST_LISTS)
        return;
    Scopes wider = widened(scopes, true, false);
    if (wider.count > MOST_LISTS) {
        /* One name in many namespaces is still worth a field selector. */
        scopes_free(&wider);
        wider = widened(scopes, false, true);
        if (wider.count > 1)
            add_scope(&wider, "", "");
    }
    scopes_free(scopes);
    *scopes = wider;
}

bool scopes_cover_all(const Scopes *scopes)
{
    return has_scope(scopes, "", "");
}

Reply scopes_list(const Scopes *scopes, Client *client, Target kind, const ListHandler *handler,
                  Failure *failure)
{
    bool is_namespaced = kind.namespace;
    const char *namespace;
    json_t *names, *unused;
    json_object_foreach (scopes->names, namespace, names)
        json_object_foreach (names, kind.name, unused) {
            kind.namespace = is_namespaced ? namespace : NULL;
            Reply reply = client_list(client, &kind, handler, NULL, failure);
            if (reply != REPLY_OK)
                return reply;
        }
    return REPLY_OK;
}

void scopes_free(Scopes *scopes)
{
    json_decref(scopes->names);
    *scopes = (Scopes){0};
}
