/* The resources that a watch knows of, what each depends on, and which are due for a check. */
#ifndef ADAPTERS_AGENDA_H
#define ADAPTERS_AGENDA_H

#include "audit/inspection.h"

typedef struct {
    char *key;
    const Operator *operator_;
    char *namespace;
    char *name;
    json_t *interests; /* The keys of the objects that it needs. */
    double due;
    char *verdict; /* As last announced; NULL before that. */
    json_int_t generation;
    double amiss_since; /* 0 while it is in order. */
    double patched_at;
    double next_patch_at;
    int reverts;
    json_t *patched; /* For each object, the last patch that was tried. */
} Tracked;

typedef struct {
    const Inventory *inventory;
    Table tracked;
    Table pending;
    Table interests; /* From an object's key to a Table of the Tracked that need it. */
} Agenda;

/* Make each resource that this object concerns due now. */
void agenda_touch(Agenda *agenda, const Stored *object);
void agenda_schedule(Agenda *agenda, Tracked *tracked, double due);
/* Take those that are due off the agenda. The array ends with NULL, and the caller frees it. */
Tracked **agenda_take_due(Agenda *agenda, double now);
void agenda_set_needs(Agenda *agenda, Tracked *tracked, const json_t *needs);
void agenda_forget(Agenda *agenda, Tracked *tracked);
void agenda_free(Agenda *agenda);

#endif
