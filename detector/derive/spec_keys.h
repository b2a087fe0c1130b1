/* The keys that the loader allows in each section of a spec. */
#ifndef SPECDRIFT_SPEC_KEYS_H
#define SPECDRIFT_SPEC_KEYS_H

typedef enum {
    SECTION_SPEC, /* The top level of the file. */
    SECTION_RESOURCE,
    SECTION_OPERATOR,
    SECTION_ERROR_CONDITION,
    SECTION_INPUT,
    SECTION_RELEASE,
    SECTION_SKIP_OR_REFUSE,
    SECTION_IGNORED_OR_UNCHECKED,
    SECTION_INTENDED,
    SECTION_COUNT,
} SpecSection;

typedef struct {
    const char *section;
    const char *const *keys; /* Ends with NULL. */
} SpecKeys;

/* A new key also belongs in specs/spec.schema.json. A test compares the two. */
extern const SpecKeys spec_keys[SECTION_COUNT];

#endif
