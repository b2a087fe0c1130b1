/*
 * Remembers the answers to writes that changed nothing, such as dry runs. Some operators send the
 * same ones on every pass, and the server takes long over each. It is thread-safe.
 */
#ifndef ADAPTERS_SANDBOX_REPLAYS_H
#define ADAPTERS_SANDBOX_REPLAYS_H

#include "sandbox/api.h"

typedef struct Replays Replays;

Replays *replays_new(void);
void replays_free(Replays *replays);
/* `version` stands for the state of all that the answer depends on. The status is 0 if none is
 * known. */
ApiResponse replays_find(Replays *replays, const ApiRequest *request, long long version);
void replays_keep(Replays *replays, const ApiRequest *request, long long version,
                  const ApiResponse *response);

#endif
