/* Prints the contexts or the namespaces that a shell offers as completions, one on each line. */
#include "cli/completion_names.h"

#include "support/terminal.h"

#include <curl/curl.h>

/* Somebody is waiting at the keyboard. */
#define TIMEOUT_SECONDS 2.0

static bool print_name(const RawObject *namespace, void *context, Failure *failure)
{
    (void)context, (void)failure;
    put_line(stdout, "%s", namespace->name);
    return true;
}

bool print_contexts(const Arguments *arguments, Failure *failure)
{
    json_t *names = client_contexts(&(ClientOptions){arguments->kubeconfig}, failure);
    bool ok = names;
    const json_t *name;
    EACH_ITEM (name, names)
        put_line(stdout, "%s", json_string_value(name));
    json_decref(names);
    return ok;
}

bool print_namespaces(const Arguments *arguments, Failure *failure)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    Words contexts = arguments->contexts;
    ClientOptions settings = {arguments->kubeconfig,
                              contexts.count ? contexts.items[contexts.count - 1] : NULL,
                              TIMEOUT_SECONDS};
    Client *client = client_open(&settings, failure);
    Target namespaces = {"v1", "Namespace", "namespaces", .metadata_only = true};
    bool ok = client && client_list(client, &namespaces, &(ListHandler){print_name}, NULL,
                                    failure) == REPLY_OK;
    client_close(client);
    return ok;
}
