/* Declares the audit of objects that were loaded from files. */
#ifndef ADAPTERS_AUDIT_FILES_H
#define ADAPTERS_AUDIT_FILES_H

#include "audit/inspection.h"

/* Check the selected resources, and the CRDs of known operators if the files hold them. */
void audit_files(const Inventory *inventory, const Selection *selection, Results *results);

#endif
