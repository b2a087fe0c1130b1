/* Runs one function on several threads at once. */
#include "support/threads.h"

#include "support/support.h"

#include <pthread.h>

void run_on_threads(size_t count, void *(*work)(void *context), void *context)
{
    pthread_t *others = xcalloc(count + 1, sizeof *others);
    size_t started = 0;
    while (started + 1 < count && pthread_create(&others[started], NULL, work, context) == 0)
        started++;
    work(context);
    while (started > 0)
        pthread_join(others[--started], NULL);
    free(others);
}
