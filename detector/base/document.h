/* Helps to read a document that a user wrote, with errors that say where in it the fault is. */
#ifndef SPECDRIFT_DOCUMENT_H
#define SPECDRIFT_DOCUMENT_H

#include "base/json.h"
#include "base/path.h"

/* One value in a document, together with where it stands, as a JSON Pointer. */
typedef struct {
    Pool *pool;
    const json_t *json; /* NULL if absent or null. */
    const char *pointer;
    const char *name; /* What to call it in an error. */
} Part;

Part part_root(Pool *pool, const json_t *json, const char *name);
Part part_field(Part map, const char *key);
Part part_item(Part list, size_t index);
_Noreturn void part_fail(Part part, const char *format, ...) PRINTF_LIKE(2);

/* Each of these accepts an absent part and refuses one of another type. */
Part part_as_map(Part part);
Part part_as_list(Part part);
Part part_as_text_list(Part part);
const char *part_text(Part part);
bool part_flag(Part part, bool if_absent);

Part part_required(Part map, const char *key);
const char *part_required_text(Part map, const char *key);
Path part_path(Part part);
/* Fails if the map has a key that is not in `keys`, a list that ends with NULL. */
void part_allow_keys(Part map, const char *const *keys);
/* The format version in a document's "specdrift" key. One that is not from 1 to `newest` fails. */
int part_format(Part document, int newest);

#endif
