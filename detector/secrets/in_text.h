/* Declares how a secret is recognised inside a longer text, whatever that text is called. */
#ifndef SPECDRIFT_SECRETS_IN_TEXT_H
#define SPECDRIFT_SECRETS_IN_TEXT_H

#include "secrets/span.h"

/* Whether a value, such as a URL, a script or a configuration file, holds a secret. */
bool text_holds_secret(Pool *pool, const char *text);
/* The same for a sentence, in which "cannot get token: timeout" assigns nothing. */
bool message_holds_secret(const char *message);

/* What the earlier words of a command line tell about the next. Start with {0}. */
typedef struct {
    Span previous;
    const char *password_flag; /* The short flag for a password, if the program is a known one. */
    bool is_identifying;       /* SQL's IDENTIFIED has come, and its BY has not. */
} CommandLine;

/* Takes the next word of a command line, and tells whether it is a secret. */
bool command_line_takes_secret(CommandLine *line, Span word);

#endif
