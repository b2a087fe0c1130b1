/* Finds the folder that holds pulled images, and the servers that specdrift-setup gets. */
#include "support/setup.h"

#include "support/support.h"

char *cache_path(const char *name)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && *cache == '/')
        return xprintf("%s/specdrift/%s", cache, name);
    return home && *home ? xprintf("%s/.cache/specdrift/%s", home, name) : NULL;
}
