/* Keeps a list of strings, for a program's arguments or variables. */
#include "sandbox/string_list.h"

void strings_add_owned(StringList *list, char *text)
{
    list->items = xrealloc(list->items, list->count + 2, sizeof *list->items);
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
}

void strings_add_all(StringList *list, const char *const *texts)
{
    for (; texts && *texts; texts++)
        strings_add_owned(list, xstrdup(*texts));
}

void strings_free(StringList *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
}

void strings_set_variable(StringList *variables, char *assignment)
{
    size_t name_length = strcspn(assignment, "=") + 1;
    for (size_t i = 0; i < variables->count; i++) {
        if (strncmp(variables->items[i], assignment, name_length) == 0) {
            free(variables->items[i]);
            variables->items[i] = assignment;
            return;
        }
    }
    strings_add_owned(variables, assignment);
}
