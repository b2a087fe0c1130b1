/* Recognises a secret by the word before it, as in a command line or an HTTP header. */
#include "secrets/forms.h"

#define SPACE " \t\r\n"

/* Anything shorter is more likely a switch, as in `cp -pR` or `find -print0`. */
enum { SHORTEST_JOINED = 6 };

/* The short flag with which a program takes a password. To other programs it means other things. */
static const struct {
    const char *program;
    const char *flag;
} password_flags[] = {
    {"mysqlcheck", "-p"},   {"mysqlimport", "-p"},  {"mysqlsh", "-p"},    {"mariadb-admin", "-p"},
    {"mariadb-dump", "-p"}, {"mysql", "-p"},        {"mysqladmin", "-p"}, {"mysqldump", "-p"},
    {"mariadb", "-p"},      {"mongo", "-p"},        {"mongosh", "-p"},    {"mongodump", "-p"},
    {"sshpass", "-p"},      {"mongorestore", "-p"}, {"login", "-p"},      {"redis-cli", "-a"},
    {"valkey-cli", "-a"},   {"curl", "-u"},         {"sqlcmd", "-P"},     {"ldapsearch", "-w"},
};

static const char *password_flag_of(Span word)
{
    Span program = {word.end, word.end};
    while (program.start > word.start && !is_among(program.start[-1], "/\"'("))
        program.start--;
    for (size_t i = 0; i < COUNT_OF(password_flags); i++)
        if (span_is(program, password_flags[i].program))
            return password_flags[i].flag;
    return NULL;
}

static bool has_character(Span span, const char *character)
{
    return find_bytes(span.start, span_length(span), character, 1);
}

static bool follows_secret_flag(const CommandLine *line, Span value)
{
    Span flag = line->previous;
    if (*flag.start != '-' || has_character(flag, "=") || starts_with(flag.start, "--no-"))
        return false;
    if (line->password_flag && span_is(flag, line->password_flag))
        return true;
    bool takes_login =
        span_is(flag, "--user") || span_is(flag, "--proxy-user") || span_ends_with(flag, "-creds");
    /* To a container runtime, --user 1000:1000 is a user and a group. */
    return takes_login ? has_character(value, ":") && !is_digit(*value.start)
                       : is_secret_setting(flag, value);
}

/* As in "Bearer x", in `password x` of a .netrc file, and in SQL's PASSWORD 'x'. */
static bool follows_secret_word(const CommandLine *line, Span word, Span value)
{
    Span previous = line->previous;
    if (span_ends_with(previous, "Bearer") || span_ends_with(previous, "bearer"))
        return looks_generated(value) || span_length(value) > strlen("authentication");
    if (span_ends_with(previous, "Basic") || span_is(previous, "password"))
        return looks_generated(value) || (*word.start == '\'' && *previous.start == 'p');
    if (span_is(previous, "PASSWORD") || (line->is_identifying && span_is(previous, "BY")))
        return *word.start == '\'';
    return span_is(previous, "requirepass") || span_is(previous, "masterauth");
}

/*
 * What follows -p may also be a port, a path, or the rest of a flag such as -pretty, -pushURL or
 * -pprof.addr=:6060.
 */
static bool looks_like_password(Span rest)
{
    const char *name_end = rest.start;
    while (name_end < rest.end && (is_name_character(*name_end) || is_among(*name_end, "-.")))
        name_end++;
    Span name = {rest.start, name_end};
    if (is_digit(*rest.start) &&
        rest.start + strspn(rest.start, "0123456789.:,-/tcpud") >= rest.end)
        return false;
    if (!is_name_character(*rest.start) || is_upper(*rest.start))
        return !is_among(*rest.start, "/.:=~[<{-");
    if (name_end < rest.end)
        return !is_among(*name_end, "=:)]`\\") ||
               (*name_end == '=' && name_end + 1 == rest.end && looks_generated(name));
    return !has_character(name, "-") && !has_character(name, ".") &&
           strcspn(name.start, "0123456789") < span_length(name);
}

/* As in mysql -px. The program is not always in sight: it may be the entry point of an image. */
static bool is_joined_to_flag(const CommandLine *line, Span word)
{
    Span rest = span_length(word) > 2 ? literal_at(word.start + 2) : (Span){word.end, word.end};
    if (!span_length(rest))
        return false;
    if (line->password_flag && starts_with(word.start, line->password_flag))
        return true;
    return starts_with(word.start, "-p") &&
           (span_is(line->previous, "-uroot") || is_among(word.start[2], "\"'") ||
            (span_length(rest) >= SHORTEST_JOINED && looks_like_password(rest)));
}

bool command_line_takes_secret(CommandLine *line, Span word)
{
    Span value = literal_at(word.start);
    bool is_secret = is_joined_to_flag(line, word) ||
                     (span_length(line->previous) && span_length(value) && *word.start != '-' &&
                      (follows_secret_flag(line, value) || follows_secret_word(line, word, value)));
    bool ends_command = span_is(word, "&&") || span_is(word, "|") || span_ends_with(word, ";");
    const char *flag = password_flag_of(word);
    line->password_flag = flag || ends_command ? flag : line->password_flag;
    line->is_identifying = span_is(word, "IDENTIFIED") || span_is(word, "identified") ||
                           (line->is_identifying && !span_is(line->previous, "BY"));
    line->previous = word;
    return is_secret;
}

/* As in `HTTP_Passwd x`, where only a space parts a setting from its value. */
static bool is_secret_directive(Span name, Span word)
{
    bool is_compound = has_character(name, "_") || starts_with(name.start, "X-");
    /* To nginx, proxy_pass and its like name where a request goes. */
    bool is_upstream = span_ends_with(name, "_pass") && has_character(word, ":");
    if (!is_compound || is_upstream || !is_letter(*name.start) ||
        !is_name_character(name.end[-1]) || has_character(name, "=") || has_character(word, "=") ||
        *word.start == '-')
        return false;
    Span value = literal_at(word.start);
    return looks_generated(value) && is_secret_setting(name, value);
}

bool has_secret_argument(const char *text)
{
    CommandLine line = {0};
    Span word = {text, text};
    for (const char *at = text; *(at += strspn(at, SPACE));) {
        bool starts_line = has_character((Span){word.end, at}, "\n");
        /* A line that starts with a dash goes on with the command, as in a YAML list. */
        if (starts_line && !span_ends_with(word, "\\") && *at != '-')
            line.password_flag = NULL;
        Span previous = word;
        word = (Span){at, at + strcspn(at, SPACE)};
        at = word.end;
        if (!starts_line && span_length(previous) && is_secret_directive(previous, word))
            return true;
        /* The quote of OPTS="--password x" belongs to the shell. A backslash continues the line. */
        const char *flag = find_bytes(word.start, span_length(word), "\"-", 2);
        flag = flag ? flag : find_bytes(word.start, span_length(word), "'-", 2);
        word.start = flag ? flag + 1 : word.start;
        if (!span_is(word, "\\") && !span_is(word, "-") && command_line_takes_secret(&line, word))
            return true;
    }
    return false;
}
