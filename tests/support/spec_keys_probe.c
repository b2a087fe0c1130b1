/* Prints the keys that the spec loader allows, as a JSON map from section to list of keys. */
#include "derive/spec_keys.h"

#include <jansson.h>

int main(void)
{
    json_t *sections = json_object();
    for (const SpecKeys *row = spec_keys; row < spec_keys + SECTION_COUNT; row++) {
        json_t *keys = json_array();
        for (const char *const *key = row->keys; *key; key++)
            json_array_append_new(keys, json_string(*key));
        json_object_set_new(sections, row->section, keys);
    }
    int failed = json_dumpf(sections, stdout, JSON_INDENT(2));
    json_decref(sections);
    return failed ? 1 : 0;
}
