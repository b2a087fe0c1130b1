/* Checks health and status writes against recorded verdicts and real CRDs: check_status FOLDER */
#include "manifest/manifest.h"
#include "specdrift.h"

#include <time.h>

typedef struct {
    int passed, failed;
} Tally;

static void count(Tally *tally, bool passed, const char *name, const json_t *result)
{
    if (passed) {
        tally->passed++;
        return;
    }
    char *text = json_dumps(result, JSON_COMPACT);
    printf("  FAILED %s: %s\n", name, text ? text : "no result");
    free(text);
    tally->failed++;
}

static bool summarise(const char *name, Tally tally)
{
    printf("%s: %d passed, %d failed\n", name, tally.passed, tally.failed);
    return tally.passed > 0 && tally.failed == 0;
}

static void check_health(Tally *tally, const json_t *line)
{
    const char *expected = text_at(line, "status");
    json_t *health;
    specdrift_health(&health, dig(line, "object"), time(NULL), NULL);
    count(
        tally,
        same_text(text_at(health, "status"), same_text(expected, "error") ? "Unknown" : expected) &&
            *text_at(health, "message"),
        text_at(line, "name"), health);
    json_decref(health);
}

/* The server warns of all that is pruned, except for what the storage version prunes. */
static bool pruned_as_warned(const json_t *predicted, const json_t *recorded)
{
    const json_t *pruned = dig(predicted, "pruned");
    const json_t *warnings = dig(recorded, "warnings");
    size_t warned = 0;
    for (size_t i = 0; i < json_array_size(pruned); i++) {
        char *warning =
            xprintf("unknown field \"%s\"", json_string_value(json_array_get(pruned, i)));
        warned += same_text(warning, json_string_value(json_array_get(warnings, warned)));
        free(warning);
    }
    bool by_storage = strstr(text_at(predicted, "message"), "storage version") != NULL;
    return warned == json_array_size(warnings) && by_storage == (json_array_size(pruned) > warned);
}

static bool call_agrees(const json_t *prediction, const json_t *line, const char *call)
{
    static const char *const keys[] = {"code", "storedStatus", "generationBumped"};
    const json_t *predicted = dig(prediction, call);
    const json_t *recorded = dig(line, call);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!json_equal(json_object_get(predicted, keys[i]), json_object_get(recorded, keys[i])))
            return false;
    return pruned_as_warned(predicted, recorded);
}

static void check_write(Tally *tally, const json_t *line)
{
    json_t *prediction;
    specdrift_status_predict(&prediction, dig(line, "crd"), dig(line, "resource"), NULL);
    count(tally,
          call_agrees(prediction, line, "update") && call_agrees(prediction, line, "updateStatus"),
          text_at(line, "name"), prediction);
    json_decref(prediction);
}

static bool check_lines(const char *folder, const char *name,
                        void (*check)(Tally *, const json_t *))
{
    Tally tally = {0};
    char *path = xprintf("%s/data/%s/cases.jsonl", folder, name);
    FILE *file = fopen(path, "r");
    char *text = NULL;
    size_t capacity = 0;
    while (file && getline(&text, &capacity, file) > 0) {
        json_t *line = json_loads(text, 0, NULL);
        check(&tally, line);
        json_decref(line);
    }
    if (file)
        fclose(file);
    else
        perror(path);
    free(text);
    free(path);
    return summarise(name, tally);
}

typedef struct {
    const char *project;
    const char *code;
    const char *words;
    const char *call_before;
} Story;

static json_t *load_crd(const char *folder, const char *project, const char *moment)
{
    Failure failure;
    char *path = xprintf("%s/data/crds/%s-%s.yaml", folder, project, moment);
    json_t *objects = manifest_load(path, &failure);
    if (!objects)
        printf("  %s\n", failure.message);
    json_t *crd = json_incref(json_array_get(objects, 0));
    json_decref(objects);
    free(path);
    return crd;
}

static json_t *first_version(const json_t *crd, const json_t *shipped)
{
    json_t *diagnosis;
    specdrift_crd_diagnose(&diagnosis, crd, shipped, NULL);
    json_t *version = json_incref(json_array_get(dig(diagnosis, "versions"), 0));
    json_decref(diagnosis);
    return version;
}

/* The problem that the story expects, if the version reports it with the expected words. */
static const json_t *told(const json_t *version, const Story *story)
{
    size_t index;
    const json_t *problem;
    json_array_foreach (dig(version, "problems"), index, problem)
        if (same_text(text_at(problem, "code"), story->code) &&
            strstr(text_at(problem, "message"), story->words) && dig(problem, "patch"))
            return problem;
    return NULL;
}

static void check_story(Tally *tally, const char *folder, const Story *story)
{
    json_t *before = load_crd(folder, story->project, "before");
    json_t *after = load_crd(folder, story->project, "after");
    json_t *faulty = first_version(before, NULL);
    json_t *outdated = first_version(before, after);
    json_t *mended = first_version(after, NULL);
    count(tally,
          told(faulty, story) && same_text(text_at(faulty, "statusWrite"), story->call_before),
          story->project, faulty);
    count(tally, same_text(text_at(told(outdated, story), "severity"), "error"), story->project,
          outdated);
    count(tally,
          same_text(text_at(mended, "statusWrite"), "updateStatus") &&
              json_array_size(dig(mended, "problems")) == 0,
          story->project, mended);
    json_t *all[] = {before, after, faulty, outdated, mended};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        json_decref(all[i]);
}

static bool check_stories(const char *folder)
{
    static const Story stories[] = {
        {"sealed-secrets", "status-pruned", "200 and silently prunes", "none"},
        {"onepassword", "no-status-subresource", "\"not found\" for an object that exists",
         "update"},
        {"knative", "no-status-subresource", "Only Update can write", "update"},
    };
    Tally tally = {0};
    for (size_t i = 0; i < COUNT_OF(stories); i++)
        check_story(&tally, folder, &stories[i]);
    return summarise("crds", tally);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: check_status FOLDER\n", stderr);
        return 2;
    }
    bool passed = check_lines(argv[1], "health", check_health);
    passed &= check_lines(argv[1], "status-writes", check_write);
    passed &= check_stories(argv[1]);
    return passed ? 0 : 1;
}
