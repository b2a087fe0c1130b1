/*
 * Remembers the answers to discovery, and to writes that changed nothing, such as dry runs.
 * Operators send the same ones again and again, and the server takes long over each. It is
 * thread-safe.
 */
#include "sandbox/internal.h"

#include <pthread.h>

enum { MAX_REPLAYS = 128 };

typedef struct {
    Buffer request;
    ApiResponse response;
} Replay;

struct Replays {
    pthread_mutex_t lock;
    Replay ring[MAX_REPLAYS]; /* The newest replaces the oldest. */
    size_t next;
};

Replays *replays_new(void)
{
    Replays *replays = xcalloc(1, sizeof *replays);
    pthread_mutex_init(&replays->lock, NULL);
    return replays;
}

static void forget(Replay *replay)
{
    buffer_free(&replay->request);
    buffer_free(&replay->response.body);
}

void replays_free(Replays *replays)
{
    for (size_t i = 0; i < MAX_REPLAYS; i++)
        forget(&replays->ring[i]);
    pthread_mutex_destroy(&replays->lock);
    free(replays);
}

static ApiResponse copy_of(const ApiResponse *original)
{
    ApiResponse copy = *original;
    copy.body = (Buffer){0};
    buffer_add(&copy.body, original->body.bytes, original->body.length);
    return copy;
}

static Buffer as_bytes(const ApiRequest *request, long long version)
{
    Buffer bytes = {0};
    buffer_printf(&bytes, "%lld %s %s\n%s\n%s\n", version, request->method, request->path,
                  request->accept ? request->accept : "",
                  request->content_type ? request->content_type : "");
    buffer_add(&bytes, request->body, request->length);
    return bytes;
}

ApiResponse replays_find(Replays *replays, const ApiRequest *request, long long version)
{
    Buffer wanted = as_bytes(request, version);
    ApiResponse response = {0};
    pthread_mutex_lock(&replays->lock);
    for (size_t i = 0; i < MAX_REPLAYS && !response.status; i++) {
        const Replay *replay = &replays->ring[i];
        if (replay->request.bytes && replay->request.length == wanted.length &&
            memcmp(replay->request.bytes, wanted.bytes, wanted.length) == 0)
            response = copy_of(&replay->response);
    }
    pthread_mutex_unlock(&replays->lock);
    buffer_free(&wanted);
    return response;
}

void replays_keep(Replays *replays, const ApiRequest *request, long long version,
                  const ApiResponse *response)
{
    pthread_mutex_lock(&replays->lock);
    Replay *replay = &replays->ring[replays->next++ % MAX_REPLAYS];
    forget(replay);
    *replay = (Replay){as_bytes(request, version), copy_of(response)};
    pthread_mutex_unlock(&replays->lock);
}
