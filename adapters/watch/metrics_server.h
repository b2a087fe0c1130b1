/* Declares the HTTP server of --listen, which answers /metrics and /healthz. */
#ifndef ADAPTERS_WATCH_METRICS_SERVER_H
#define ADAPTERS_WATCH_METRICS_SERVER_H

#include "support/support.h"

typedef struct MetricsServer MetricsServer;

/* The address is HOST:PORT, or :PORT for every interface. Returns NULL on failure. */
MetricsServer *metrics_server_start(const char *address, Failure *failure);
/* The port that it got, which the system chooses if the address has the port 0. */
unsigned metrics_server_port(const MetricsServer *server);
/* Serve this text from now on. The server frees it. */
void metrics_server_publish(MetricsServer *server, char *metrics);
/* The server may be NULL. */
void metrics_server_stop(MetricsServer *server);

#endif
