/* Sends writes to the API server, and enters in the journal what came of them. */
#ifndef ADAPTERS_SANDBOX_WRITES_H
#define ADAPTERS_SANDBOX_WRITES_H

#include "sandbox/api.h"
#include "sandbox/journal.h"
#include "sandbox/replays.h"

/* Unless it is a dry run, the request must accept only JSON. */
ApiResponse relay_write(Api *api, Journal *journal, Replays *replays, const ApiRequest *request,
                        const Route *route);
/* A write of the sandbox's own, with the arguments and the result of api_call(). */
json_t *send_write(Api *api, Journal *journal, Writer writer, const char *method, const char *path,
                   const json_t *body, Failure *failure);

#endif
