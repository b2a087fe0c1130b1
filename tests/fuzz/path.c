/* Any text, as a path. What parses must print as a path that reads back the same. */
#include "base/path.h"
#include "base/json.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void round_trip(Pool *pool, void *text)
{
    Path path;
    Path again;
    if (path_parse(pool, text, &path))
        return;
    Text printed = {.pool = pool};
    for (size_t i = 0; i < path.count; i++)
        if (path.steps[i])
            (i % 2 ? path_add_entry : path_add_field)(&printed, path.steps[i]);
        else
            text_add(&printed, "[*]");
    if (path_parse(pool, text_string(&printed), &again) || !path_equal(path, again) ||
        !path_equal(again, path))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *text = json_stringn((const char *)data, size);
    if (text)
        pool_run(round_trip, (void *)json_string_value(text), NULL);
    json_decref(text);
    return 0;
}
