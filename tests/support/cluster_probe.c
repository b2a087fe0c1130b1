/*
 * Exposes the cluster client to tests. It opens one client, then runs each line of its input as a
 * command, and prints lines of JSON: one for each object, and last one that holds "reply".
 *
 *     cluster_probe [--kubeconfig FILE] [--context NAME] [--timeout SECONDS] [--verbose]
 *     {"do": "list", "apiVersion": "v1", "kind": "Secret", "plural": "secrets", "threads": 4}
 *
 * SIGTERM sets the client's stop flag.
 */
#include "cluster/client.h"

#include <curl/curl.h>
#include <getopt.h>
#include <pthread.h>
#include <signal.h>

enum { MAX_THREADS = 16 };

static atomic_bool stop_requested; /* A signal handler can reach nothing else. */

typedef struct {
    const ClientOptions *options;
    Client *client;
    const json_t *command;
    Target target;
    json_t *result;
    Failure failure;
} Job;

static void print_line(json_t *line)
{
    char *text = json_dumps(line, JSON_COMPACT);
    puts(text ? text : "null");
    fflush(stdout);
    free(text);
    json_decref(line);
}

static void print_reply(Reply reply, json_t *result, const Failure *failure)
{
    static const char *const names[] = {"ok",      "not found", "forbidden", "stale",
                                        "refused", "failed",    "unknown"};
    print_line(json_pack("{s:s, s:o?, s:o}", "reply", names[reply], "result", result, "message",
                         json_of_text(reply == REPLY_OK ? "" : failure->message)));
}

static bool print_object(const char *event, const RawObject *object, const Job *job)
{
    if (json_is_true(dig(job->command, "quiet")))
        return true;
    print_line(json_pack("{s:s, s:s, s:s, s:o?}", "event", event, "kind", object->kind, "name",
                         object->name, "object", raw_object_parse(object, true, &(Failure){0})));
    return true;
}

static bool on_changed(const RawObject *object, void *job, Failure *failure)
{
    (void)failure;
    return print_object("changed", object, job);
}

static bool on_deleted(const RawObject *object, void *job, Failure *failure)
{
    (void)failure;
    return print_object("deleted", object, job);
}

static void on_restart(void *job)
{
    (void)job;
    print_line(json_pack("{s:s}", "event", "restart"));
}

static Reply do_describe(Job *job)
{
    job->result = json_pack("{s:s, s:s, s:o?}", "context", client_context(job->client), "namespace",
                            client_namespace(job->client), "contexts",
                            client_contexts(job->options, &job->failure));
    return REPLY_OK;
}

static Reply do_discover(Job *job)
{
    return client_discover(job->client, &job->result, &job->failure);
}

static Reply do_get(Job *job)
{
    return client_get(job->client, &job->target, &job->result, &job->failure);
}

static Reply do_patch(Job *job)
{
    return client_patch(job->client, &job->target, text_at(job->command, "patch"),
                        json_is_true(dig(job->command, "dryRun")), &job->result, &job->failure);
}

static Reply do_list(Job *job)
{
    char *version = NULL;
    ListHandler handler = {on_changed, on_restart, job};
    Reply reply = client_list(job->client, &job->target, &handler, &version, &job->failure);
    job->result = json_string(version);
    free(version);
    return reply;
}

static Reply do_watch(Job *job)
{
    char *version = xstrdup(text_at(job->command, "version"));
    WatchHandler handler = {on_changed, on_deleted, job};
    Reply reply = client_watch(job->client, &job->target, &handler, &version, &job->failure);
    job->result = json_string(version);
    free(version);
    return reply;
}

static void *run_job(void *context)
{
    static const struct {
        const char *name;
        Reply (*run)(Job *job);
    } actions[] = {{"describe", do_describe}, {"discover", do_discover}, {"get", do_get},
                   {"patch", do_patch},       {"list", do_list},         {"watch", do_watch}};
    Job job = *(const Job *)context;
    Reply reply = REPLY_FAILED;
    failed(&job.failure, "no such command");
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        if (same_text(actions[i].name, text_at(job.command, "do")))
            reply = actions[i].run(&job);
    print_reply(reply, job.result, &job.failure);
    return NULL;
}

static void run_command(const ClientOptions *options, Client *client, const json_t *command)
{
    Job job = {.options = options, .client = client, .command = command};
    job.target = (Target){
        .api_version = text_at(command, "apiVersion"),
        .kind = text_at(command, "kind"),
        .plural = text_at(command, "plural"),
        .namespace = text_at(command, "namespace"),
        .name = text_at(command, "name"),
        .label_selector = text_at(command, "labels"),
        .metadata_only = json_is_true(dig(command, "metadataOnly")),
    };
    pthread_t others[MAX_THREADS];
    json_int_t wanted = json_integer_value(dig(command, "threads"));
    int started = 0;
    while (started + 1 < wanted && started < MAX_THREADS &&
           pthread_create(&others[started], NULL, run_job, &job) == 0)
        started++;
    run_job(&job);
    while (started)
        pthread_join(others[--started], NULL);
}

static bool read_options(ClientOptions *options, int argc, char **argv)
{
    static const struct option known[] = {{"kubeconfig", required_argument, NULL, 'k'},
                                          {"context", required_argument, NULL, 'c'},
                                          {"timeout", required_argument, NULL, 't'},
                                          {"verbose", no_argument, NULL, 'v'},
                                          {0}};
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        if (option == 'k')
            options->kubeconfig = optarg;
        else if (option == 'c')
            options->context = optarg;
        else if (option == 't')
            options->request_timeout = strtod(optarg, NULL);
        else if (option == 'v')
            options->verbose = true;
        else
            return false;
    }
    return optind == argc;
}

static void request_stop(int signal_number)
{
    (void)signal_number;
    stop_requested = true;
}

static void serve_commands(const ClientOptions *options, Client *client)
{
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        json_t *command = json_loads(line, 0, NULL);
        run_command(options, client, command);
        json_decref(command);
    }
    free(line);
}

int main(int argc, char **argv)
{
    ClientOptions options = {.stop = &stop_requested};
    if (!read_options(&options, argc, argv))
        return 2;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGTERM, request_stop);
    curl_global_init(CURL_GLOBAL_DEFAULT);
    json_object_seed(0);

    Failure failure;
    Client *client = client_open(&options, &failure);
    int status = client ? 0 : 1;
    if (client)
        serve_commands(&options, client);
    else
        print_reply(REPLY_FAILED, NULL, &failure);
    client_close(client);
    curl_global_cleanup();
    return status;
}
