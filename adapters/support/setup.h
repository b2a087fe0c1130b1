/* Says where specdrift keeps what it has fetched, and how a user gets what the sandbox lacks. */
#ifndef ADAPTERS_SETUP_H
#define ADAPTERS_SETUP_H

#define SETUP_ADVICE "run `specdrift-setup` to get it"

/* The path of `name` in specdrift's cache, or NULL if the environment names no home. Free it. */
char *cache_path(const char *name);

#endif
