/* An audit of one or more clusters. */
#ifndef ADAPTERS_FLEET_H
#define ADAPTERS_FLEET_H

#include "audit/survey.h"

typedef struct {
    const Catalog *catalog;
    ClientOptions client;
    Words contexts; /* None for the current one. */
    bool all_contexts;
    Selection selection;
    double settle;
} FleetOptions;

/* The clusters that answered. */
typedef struct {
    Survey *surveys;
    size_t count;
} Fleet;

/* A cluster that does not answer is an error of the results, and does not stop the others. */
Fleet fleet_open(const FleetOptions *options, Results *results);
void fleet_close(Fleet *fleet);
Survey *fleet_survey(const Fleet *fleet, const char *context);

/* Check all, and after one wait check again what had drifted. */
void fleet_audit(const Fleet *fleet, double settle);
void wait_to_settle(double seconds);

#endif
