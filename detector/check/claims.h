/* Declares the comparison of a StatefulSet's claims with its claim templates. */
#ifndef SPECDRIFT_CLAIMS_H
#define SPECDRIFT_CLAIMS_H

#include "check/report_builder.h"

/* Adds to the report each live claim of a compared StatefulSet that falls short of its template. */
void report_add_claims(ReportBuilder *builder);
/* Whether a StatefulSet that stays has made this claim, which is then not left over, whoever owns
 * it. */
bool is_claim_of_stateful_set(const ReportBuilder *builder, const json_t *object);

#endif
