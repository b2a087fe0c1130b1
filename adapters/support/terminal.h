/* Writes text from users and servers so that a terminal cannot take it for escape sequences. */
#ifndef ADAPTERS_TERMINAL_H
#define ADAPTERS_TERMINAL_H

#include "support/support.h"

/*
 * If the text starts with a control character, or with one that changes the direction of writing,
 * return its length in bytes and set `code_point`. Otherwise return 0.
 */
size_t control_length(const char *text, unsigned *code_point);
/* Write the text, with each such character escaped as \uXXXX. */
void put_visible(FILE *out, const char *text);
/* Format a line, escape it likewise, and write it with a newline. */
void put_line(FILE *out, const char *format, ...) PRINTF_LIKE(2);
/* Write a line that starts with "specdrift: " to standard error. */
void complain(const char *format, ...) PRINTF_LIKE(1);
/* If standard error is a terminal, show a line there in place of the last one. "" clears it. */
void show_progress(const char *format, ...) PRINTF_LIKE(1);
bool wants_colour(FILE *out);
/* "s" unless the count is 1. */
const char *plural_s(size_t count);

#endif
