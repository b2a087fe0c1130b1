/*
 * Remembers the answers to discovery, and to writes that changed nothing, such as dry runs.
 * Operators send the same ones again and again, and the server takes long over each. It is
 * thread-safe.
 */
#include "sandbox/internal.h"

#include <pthread.h>

enum { MAX_RESPONSES = 128 };

typedef struct {
    Buffer request;
    ApiResponse response;
} CachedResponse;

struct ResponseCache {
    pthread_mutex_t lock;
    CachedResponse ring[MAX_RESPONSES]; /* The newest replaces the oldest. */
    size_t next;
};

ResponseCache *response_cache_new(void)
{
    ResponseCache *cache = xcalloc(1, sizeof *cache);
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

static void forget(CachedResponse *cached)
{
    buffer_free(&cached->request);
    buffer_free(&cached->response.body);
}

void response_cache_free(ResponseCache *cache)
{
    for (size_t i = 0; i < MAX_RESPONSES; i++)
        forget(&cache->ring[i]);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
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

ApiResponse response_cache_find(ResponseCache *cache, const ApiRequest *request, long long version)
{
    Buffer wanted = as_bytes(request, version);
    ApiResponse response = {0};
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < MAX_RESPONSES && !response.status; i++) {
        const CachedResponse *cached = &cache->ring[i];
        if (cached->request.bytes && cached->request.length == wanted.length &&
            memcmp(cached->request.bytes, wanted.bytes, wanted.length) == 0)
            response = copy_of(&cached->response);
    }
    pthread_mutex_unlock(&cache->lock);
    buffer_free(&wanted);
    return response;
}

void response_cache_keep(ResponseCache *cache, const ApiRequest *request, long long version,
                         const ApiResponse *response)
{
    pthread_mutex_lock(&cache->lock);
    CachedResponse *cached = &cache->ring[cache->next++ % MAX_RESPONSES];
    forget(cached);
    *cached = (CachedResponse){as_bytes(request, version), copy_of(response)};
    pthread_mutex_unlock(&cache->lock);
}
