/* Tells the tools of people from controllers, by the names of their field managers. */
#include "kinds/managers.h"

#include "base/text.h"

/*
 * A client that names no manager gets the start of its User-Agent as one. So a web console's is
 * Mozilla, and that of Lens is node-fetch. Rancher's server sends the edits of its web console
 * under its own name.
 */
bool is_persons_tool(const char *manager)
{
    static const char *const tools[] = {"oc",         "oc.exe",    "k9s",      "k9s.exe",
                                        "Mozilla",    "dashboard", "headlamp", "Headlamp",
                                        "node-fetch", "curl",      "rancher",  NULL};
    return manager && (starts_with(manager, "kubectl") || is_one_of(manager, tools));
}
