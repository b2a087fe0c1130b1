/*
 * pair DESIRED LIVE [SECONDS]
 *
 * Compares two parsed objects over and over, and prints the verdict and the time of one comparison.
 */
#include "specdrift.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define USUAL_SECONDS 0.3

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static json_t *load(const char *path)
{
    json_error_t error;
    json_t *object = json_load_file(path, 0, &error);
    if (!object)
        errx(EXIT_FAILURE, "%s: %s", path, error.text);
    return object;
}

static bool needs_updating(const json_t *desired, const json_t *live)
{
    specdrift_report *report;
    specdrift_error error;
    if (specdrift_compare(&report, desired, live, NULL, &error) != SPECDRIFT_OK)
        errx(EXIT_FAILURE, "%s", error.message);
    bool verdict = specdrift_report_needs_updating(report);
    specdrift_report_free(report);
    return verdict;
}

static double time_one_comparison(const json_t *desired, const json_t *live, double seconds)
{
    double started = seconds_now();
    double elapsed;
    long count = 0;
    do {
        needs_updating(desired, live);
        count++;
        elapsed = seconds_now() - started;
    } while (elapsed < seconds);
    return elapsed / (double)count;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(EXIT_FAILURE, "usage: pair DESIRED LIVE [SECONDS]");
    json_t *desired = load(argv[1]);
    json_t *live = load(argv[2]);
    double seconds = argc > 3 ? strtod(argv[3], NULL) : USUAL_SECONDS;
    bool verdict = needs_updating(desired, live);
    printf("{\"needsUpdating\": %s, \"seconds\": %g}\n", verdict ? "true" : "false",
           time_one_comparison(desired, live, seconds));
    json_decref(desired);
    json_decref(live);
    return EXIT_SUCCESS;
}
