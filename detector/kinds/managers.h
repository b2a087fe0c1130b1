/* Declares what a field manager's name says about who is behind it. */
#ifndef SPECDRIFT_MANAGERS_H
#define SPECDRIFT_MANAGERS_H

#include <stdbool.h>

/* Whether it is a tool with which people edit by hand, such as kubectl or a web console. */
bool is_persons_tool(const char *manager);

#endif
