/* Lists an operator's writes, and picks those at which it is to be disturbed. */
#include "sandbox/write_log.h"

#include "base/json.h"

#include <pthread.h>

/* A status is often written many times over, and the later writes are much like the first. */
enum { MOST_WRITES_ALIKE = 3 };

struct WriteLog {
    pthread_mutex_t lock;
    json_t *writes;
    json_t *counts; /* Of the writes, by their text. */
    json_t *armed;  /* The writes that are still to be disturbed. */
    Interruption interruption;
    size_t interruptions;
    atomic_bool awaits_restart;
};

WriteLog *write_log_new(void)
{
    WriteLog *log = xcalloc(1, sizeof *log);
    *log = (WriteLog){.writes = json_array(), .counts = json_object(), .armed = json_array()};
    pthread_mutex_init(&log->lock, NULL);
    return log;
}

void write_log_free(WriteLog *log)
{
    json_decref(log->writes);
    json_decref(log->counts);
    json_decref(log->armed);
    pthread_mutex_destroy(&log->lock);
    free(log);
}

void write_log_clear(WriteLog *log)
{
    pthread_mutex_lock(&log->lock);
    json_array_clear(log->writes);
    json_object_clear(log->counts);
    pthread_mutex_unlock(&log->lock);
}

json_t *write_log_writes(WriteLog *log)
{
    pthread_mutex_lock(&log->lock);
    json_t *writes = json_copy(log->writes);
    pthread_mutex_unlock(&log->lock);
    return writes;
}

void write_log_arm(WriteLog *log, Interruption interruption, const json_t *writes)
{
    pthread_mutex_lock(&log->lock);
    json_array_clear(log->armed);
    json_array_extend(log->armed, (json_t *)writes);
    log->interruption = interruption;
    pthread_mutex_unlock(&log->lock);
}

size_t write_log_interruptions(WriteLog *log)
{
    pthread_mutex_lock(&log->lock);
    size_t count = log->interruptions;
    pthread_mutex_unlock(&log->lock);
    return count;
}

bool write_log_has_writes_to_fail(WriteLog *log)
{
    pthread_mutex_lock(&log->lock);
    bool has_any = log->interruption == INTERRUPTION_FAILURE && json_array_size(log->armed);
    pthread_mutex_unlock(&log->lock);
    return has_any;
}

static json_t *next_write(const WriteLog *log, const char *text)
{
    return json_pack("{sosI}", "text", json_of_text(text), "number",
                     json_integer_value(json_object_get(log->counts, text)) + 1);
}

static bool take_armed(WriteLog *log, Interruption interruption, const json_t *write)
{
    const json_t *armed;
    EACH_ITEM (armed, log->armed) {
        if (log->interruption == interruption && json_equal(armed, write)) {
            json_array_remove(log->armed, armed_index);
            log->interruptions++;
            return true;
        }
    }
    return false;
}

bool write_log_must_fail(WriteLog *log, const char *text)
{
    pthread_mutex_lock(&log->lock);
    json_t *write = next_write(log, text);
    bool must_fail = take_armed(log, INTERRUPTION_FAILURE, write);
    pthread_mutex_unlock(&log->lock);
    json_decref(write);
    return must_fail;
}

void write_log_add(WriteLog *log, const char *text)
{
    pthread_mutex_lock(&log->lock);
    json_t *write = next_write(log, text), *number = dig(write, "number");
    json_object_set(log->counts, text, number);
    if (json_integer_value(number) <= MOST_WRITES_ALIKE)
        json_array_append(log->writes, write);
    if (take_armed(log, INTERRUPTION_KILL, write))
        log->awaits_restart = true;
    pthread_mutex_unlock(&log->lock);
    json_decref(write);
}

bool write_log_awaits_restart(WriteLog *log)
{
    return log->awaits_restart;
}

void write_log_note_restart(WriteLog *log)
{
    log->awaits_restart = false;
}
