/* Declares a list of strings, for a program's arguments or variables. */
#ifndef ADAPTERS_SANDBOX_STRING_LIST_H
#define ADAPTERS_SANDBOX_STRING_LIST_H

#include "support/support.h"

/* Start from {0}. It owns its strings, and once it has any it ends with NULL. */
typedef struct {
    char **items;
    size_t count;
} StringList;

void strings_add_owned(StringList *list, char *text);
/* `texts` ends with NULL, and may be NULL. */
void strings_add_all(StringList *list, const char *const *texts);
#define STRINGS_ADD(list, ...) strings_add_all(list, (const char *[]){__VA_ARGS__, NULL})
/* Takes over a NAME=VALUE, which replaces an earlier one of the same name. */
void strings_set_variable(StringList *variables, char *assignment);
void strings_free(StringList *list);

#endif
