/* Declares how the findings of one object are compared from one check to the next. */
#ifndef ADAPTERS_FIX_FINDINGS_H
#define ADAPTERS_FIX_FINDINGS_H

#include "report/copies.h"

/* Whether both have the same value at a path, or neither has one. */
bool have_same(const json_t *a, const json_t *b, const char *path);
bool has_any_patch(const Report *report);
/* Whether the object's patch is sure to cover this finding. */
bool is_in_patch(const ReportObject *object, const ReportFinding *finding);

/* For these two, `object` may be NULL, and then has no findings. */

/* Whether the object has a finding that expects the same at the same place. */
bool expects_the_same(const ReportObject *object, const ReportFinding *finding);
/* Whether the object has that finding, with the same live value too. */
bool has_finding(const ReportObject *object, const ReportFinding *finding);

#endif
