/* Declares how differences that the server itself keeps become notes. */
#ifndef ADAPTERS_FIX_ADMISSION_H
#define ADAPTERS_FIX_ADMISSION_H

#include "support/support.h"

/*
 * A finding that the server would keep in spite of the patch is explained by a default or by
 * admission. Turn each such finding of `object` into an "admitted" note in `entry`, and bring the
 * entry's action, plan and verdict into line.
 *
 * `object` comes from an unmasked report, `after` is the unmasked report on the server's answer to
 * its patch or NULL, and `entry` is the resource's entry as the user sees it.
 */
void note_admitted(json_t *entry, const json_t *object, const json_t *after);
/* Give an object's entry the "admitted" notes that it lacks, from a later entry for the object. */
void copy_admitted_notes(json_t *shown, const json_t *later);

#endif
