/* The forms that a report can take. A new one is a function here and a row in formats.c. */
#ifndef ADAPTERS_FORMATS_H
#define ADAPTERS_FORMATS_H

#include "report/results.h"

typedef struct {
    bool verbose;
    bool shows_health; /* Of every resource that is not healthy, not only of failed ones. */
    const char *how_to_patch;
    const char *output_file; /* May be NULL. */
} ReportStyle;

typedef void (*Format)(FILE *out, const Results *results, const ReportStyle *style);

/* NULL if there is none of that name. */
Format format_named(const char *name);

void write_text(FILE *out, const Results *results, const ReportStyle *style);
void write_json(FILE *out, const Results *results, const ReportStyle *style);
void write_kubectl(FILE *out, const Results *results, const ReportStyle *style);
void write_junit(FILE *out, const Results *results, const ReportStyle *style);
void write_prometheus(FILE *out, const Results *results, const ReportStyle *style);

/* One resource in full, as in the text report. */
void write_text_entry(FILE *out, const json_t *entry, const ReportStyle *style);
/* One line for a watch. */
void write_event_line(FILE *out, const json_t *entry);

/* "Kind namespace/name", which the caller frees. */
char *label_of(const json_t *entry);
/* JSON that is safe on a terminal, and a newline. `flags` are jansson's. */
void put_json(FILE *out, const json_t *json, size_t flags);

#endif
