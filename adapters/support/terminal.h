/* Text from users and servers, written so that a terminal shows it and does not obey it. */
#ifndef ADAPTERS_TERMINAL_H
#define ADAPTERS_TERMINAL_H

#include "support/support.h"

/* The length of the control or direction character that the text starts with; else 0. */
size_t control_length(const char *text, unsigned *code_point);
/* Writes each such character as \uXXXX. */
void put_visible(FILE *out, const char *text);
/* The same for a whole formatted line, and a newline. */
void put_line(FILE *out, const char *format, ...) FORMATTED(2);
/* "specdrift: ..." on standard error. */
void complain(const char *format, ...) FORMATTED(1);
/* A line on standard error that the next one replaces, if that is a terminal. "" clears it. */
void show_progress(const char *format, ...) FORMATTED(1);
bool wants_colour(FILE *out);
/* "s" unless the count is 1. */
const char *plural_s(size_t count);

#endif
