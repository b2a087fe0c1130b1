/* Installs the allocator that the program uses for jansson and the library. */
#ifndef ADAPTERS_JSON_ALLOCATOR_H
#define ADAPTERS_JSON_ALLOCATOR_H

/*
 * From now on, running out of memory in jansson or the library ends the program. What they
 * allocate may still be released with free(). Call it before any thread starts.
 */
void json_allocator_install(void);

#endif
