/*
 * Declares the output formats. To add one, declare its function here, give it a row in formats.c,
 * and list its name in cli/tables.c.
 */
#ifndef ADAPTERS_FORMATS_H
#define ADAPTERS_FORMATS_H

#include "report/results.h"

typedef struct {
    bool verbose;
    bool shows_health; /* Show every unhealthy resource, not only the failed ones. */
    bool hides_values; /* Every patch is withheld, and not only those that hold a secret. */
    const char *how_to_patch;
    const char *output_file; /* May be NULL. */
} ReportStyle;

typedef void (*Format)(FILE *out, const Results *results, const ReportStyle *style);

/* Returns NULL if no format has that name. */
Format format_named(const char *name);

void write_text(FILE *out, const Results *results, const ReportStyle *style);
void write_json(FILE *out, const Results *results, const ReportStyle *style);
void write_kubectl(FILE *out, const Results *results, const ReportStyle *style);
void write_junit(FILE *out, const Results *results, const ReportStyle *style);
void write_prometheus(FILE *out, const Results *results, const ReportStyle *style);

/* Write one resource in full, as the text report does. */
void write_text_entry(FILE *out, const json_t *entry, const ReportStyle *style);
void write_text_finding(FILE *out, const json_t *finding, const ReportStyle *style);
/* Write one resource as a single line, for --watch. */
void write_event_line(FILE *out, const json_t *entry);

/* Returns "Kind namespace/name", which the caller frees. */
char *label_of(const json_t *entry);
/* Write JSON and a newline, with control characters escaped. `flags` are those of json_dumps(). */
void put_json(FILE *out, const json_t *json, size_t flags);

#endif
