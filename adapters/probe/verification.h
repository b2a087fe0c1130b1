/*
 * Holds a spec file against what its operator really derives. In this folder "spec" is otherwise
 * the part of a resource, so the file of templates is always called the spec file.
 */
#ifndef ADAPTERS_PROBE_VERIFICATION_H
#define ADAPTERS_PROBE_VERIFICATION_H

#include "probe/runs.h"

/* NULL on failure. The probe must have found its resource. */
Verification *verification_open(const Probe *probe, Failure *failure);
/* Accepts NULL. */
void verification_free(Verification *verification);

/* Audits a fresh installation, and notes any false alarm and the places that the audit misses. */
void verify(Probe *probe, const json_t *fresh);
/* Whether verify() would note a false alarm. The operator may just have paused, so wait first. */
bool raises_false_alarm(Probe *probe, const json_t *fresh);
/* Whether the spec file says that the operator refuses this spec. */
bool is_said_to_be_refused(const Probe *probe, const json_t *spec);
/* Fails if the spec file skips the sample or compares none of it, since then nothing is verified.
 */
bool is_sample_compared(const Probe *probe, Failure *failure);
/* The report's "verification". */
json_t *verification_report(const Probe *probe);

/* Installs random combinations of the fields, and gives how many of them could be judged. */
size_t install_random_combinations(Probe *probe, size_t threads);

#endif
