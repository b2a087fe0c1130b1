/*
 * Lists the writes by which an operator has changed something since the caller's last write, and
 * picks those at which it is to be disturbed. It is thread-safe.
 *
 * A write is {"text", "number"}, such as the second with the text "update of Service web".
 */
#ifndef ADAPTERS_SANDBOX_WRITE_LOG_H
#define ADAPTERS_SANDBOX_WRITE_LOG_H

#include "sandbox/disturbances.h"

typedef struct WriteLog WriteLog;

WriteLog *write_log_new(void);
void write_log_free(WriteLog *log);
void write_log_clear(WriteLog *log);
/* A new array of the writes. */
json_t *write_log_writes(WriteLog *log);

/* `writes` may be NULL, to disturb none. */
void write_log_arm(WriteLog *log, Interruption interruption, const json_t *writes);
size_t write_log_interruptions(WriteLog *log);
bool write_log_has_writes_to_fail(WriteLog *log);
/* Ask before the write is sent. It is true only once for each. */
bool write_log_must_fail(WriteLog *log, const char *text);
void write_log_add(WriteLog *log, const char *text);
/* From the write at which it is to be killed until its restart, the operator may write nothing. */
bool write_log_awaits_restart(WriteLog *log);
void write_log_note_restart(WriteLog *log);

#endif
