/* Declares how dates and times are read. Both become seconds since 1970. */
#ifndef SPECDRIFT_TIMES_H
#define SPECDRIFT_TIMES_H

#include <stdbool.h>
#include <stdint.h>

enum { SECONDS_PER_DAY = 86400 };

/* False if the text is not an RFC 3339 time. */
bool parse_time(const char *text, int64_t *seconds);
/* The start of a day such as 2030-12-31, in UTC. False if the calendar has no such day. */
bool parse_date(const char *text, int64_t *seconds);

#endif
