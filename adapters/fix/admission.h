/* Declares how the differences that the server itself keeps are found, and passed to the check. */
#ifndef ADAPTERS_FIX_ADMISSION_H
#define ADAPTERS_FIX_ADMISSION_H

#include "fix/requests.h"

/*
 * A finding that the server would keep in spite of the patch is explained by a default or by
 * admission. If `object` has such findings, check the resource again with their places as admitted.
 * `after` is the report on the server's answer to the object's patch, or NULL.
 */
void heed_admission(const LiveResource *resource, const ReportObject *object, const Report *after);

#endif
