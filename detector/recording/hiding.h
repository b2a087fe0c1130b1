/* Declares how secrets are cut out of what an operator was given, has made and has printed. */
#ifndef SPECDRIFT_RECORDING_HIDING_H
#define SPECDRIFT_RECORDING_HIDING_H

#include "base/json.h"

typedef enum {
    TEXTS_ARE_VALUES,
    TEXTS_ARE_MESSAGES, /* In a sentence, "cannot get token: timeout" assigns nothing. */
} TextKind;

/*
 * A new copy of `value` with a mask in place of each secret, or NULL without memory. As much as
 * possible of a text is kept. `holders` is an array of the objects whose secrets the value may
 * repeat. A map in it that has no kind is taken for environment variables.
 */
json_t *copy_hiding_secrets(const json_t *value, const json_t *holders, TextKind kind);

#endif
