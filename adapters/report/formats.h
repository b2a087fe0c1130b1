/*
 * Declares the output formats. To add one, declare its function here, give it a row in formats.c,
 * and list its name in cli/tables.c.
 */
#ifndef ADAPTERS_FORMATS_H
#define ADAPTERS_FORMATS_H

#include "report/results.h"
#include "support/words.h"

#include <time.h>

typedef struct {
    bool verbose;
    bool shows_health;    /* Show every unhealthy resource, not only the failed ones. */
    bool shows_unchecked; /* SARIF gets a result for each resource with unchecked places. */
    bool hides_values;    /* Every patch is withheld, and not only those that hold a secret. */
    bool is_plan;         /* A finding is an intended change, and no fault. */
    const char *how_to_patch;
    const char *output_file; /* May be NULL. */
    Words inputs;            /* The files and folders that the resources were read from. */
    time_t last_success; /* When a watch last had no error; 0 if it has not, or there is none. */
} ReportStyle;

typedef void (*Format)(FILE *out, const Results *results, const ReportStyle *style);

/* Returns NULL if no format has that name. */
Format format_named(const char *name);

void write_text(FILE *out, const Results *results, const ReportStyle *style);
void write_json(FILE *out, const Results *results, const ReportStyle *style);
void write_kubectl(FILE *out, const Results *results, const ReportStyle *style);
void write_junit(FILE *out, const Results *results, const ReportStyle *style);
void write_prometheus(FILE *out, const Results *results, const ReportStyle *style);
void write_table(FILE *out, const Results *results, const ReportStyle *style);
void write_sarif(FILE *out, const Results *results, const ReportStyle *style);
void write_policy_reports(FILE *out, const Results *results, const ReportStyle *style);
void write_plan_markdown(FILE *out, const Results *results, const ReportStyle *style);

/* The start of the UTF-8 character that the byte at this index belongs to. */
size_t character_start(const char *text, size_t at);
/* Write the warnings about waivers, and the kinds that were not audited. */
void write_blind_spots(FILE *out, const Results *results);
void write_stopped_operators(FILE *out, const Results *results);
/* Write one resource in full, as the text report does. */
void write_text_resource(FILE *out, const Report *report, const ReportStyle *style);
/* `word` says what kind of finding it is. */
void write_text_finding(FILE *out, const char *word, const ReportFinding *finding,
                        const ReportStyle *style);
/* Write one resource as a single line, for --watch. */
void write_event_line(FILE *out, const Report *report);

/* The caller frees each of these texts. The first is "Kind namespace/name". */
char *label_of(Identity object);
/* The same, followed by " in CONTEXT" if the report has one. */
char *label_in_context(const Report *report);
/* The fields in the "because" of a finding or a note, with commas between them. */
char *because_of(const json_t *fields);
/* A finding of an object in one sentence, for the formats that have only a message. */
char *finding_sentence(const ReportObject *object, const ReportFinding *finding);
/* Write JSON and a newline, with control characters escaped. `flags` are those of json_dumps(). */
void put_json(FILE *out, const json_t *json, size_t flags);

#endif
