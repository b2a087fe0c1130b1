/* Parses the command line against the tables of commands and flags. */
#include "cli/cli.h"
#include "support/spelling.h"

const Command *command_named(const char *name)
{
    for (const Command *command = commands; command->name; command++)
        if (same_text(command->name, name))
            return command;
    return NULL;
}

static bool failed_on_command(Failure *failure, const char *name)
{
    Suggestion suggestion = {name};
    for (const Command *command = commands; command->name; command++)
        suggestion_consider(&suggestion, command->name);
    if (suggestion.best)
        return failed(failure, "unknown command \"%s\"; did you mean \"%s\"?", name,
                      suggestion.best);
    return failed(failure, "unknown command \"%s\"; `specdrift --help` lists them", name);
}

static bool failed_on_option(Failure *failure, const Command *command, const char *name)
{
    Suggestion suggestion = {name};
    for (const Option *option = options; option->name; option++)
        if (!command || (option->commands & command->bit))
            suggestion_consider(&suggestion, option->name);
    if (!command)
        suggestion_consider(&suggestion, "version");
    if (suggestion.best && name[1])
        return failed(failure, "unknown flag --%s; did you mean --%s?", name, suggestion.best);
    return failed(failure, "unknown flag -%s%s; --help lists the flags", name[1] ? "-" : "", name);
}

static bool parse_duration(const char *text, double *seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}};
    *seconds = 0;
    if (same_text(text, "0"))
        return true;
    do {
        size_t digits = strspn(text, "0123456789.");
        char *end;
        double amount = strtod(text, &end);
        size_t unit = 0;
        while (unit < COUNT_OF(units) && !starts_with(text + digits, units[unit].name))
            unit++;
        if (!digits || end != text + digits || unit == COUNT_OF(units))
            return false;
        *seconds += amount * units[unit].seconds;
        text = end + strlen(units[unit].name);
    } while (*text);
    return *seconds < 1e8;
}

static bool set_option(Arguments *arguments, const Option *option, const char *value,
                       Failure *failure)
{
    void *target = (char *)arguments + option->offset;
    if (option->type == SWITCH) {
        bool is_server_side = same_text(option->name, "dry-run") && same_text(value, "server");
        *(bool *)target = !same_text(value, "false");
        return !value || same_text(value, "true") || same_text(value, "false") || is_server_side ||
               failed(failure, "--%s takes no value", option->name);
    }
    if (!value || !*value)
        return failed(failure, "--%s needs a value: %s", option->name, option->value);
    if (option->type == DURATION)
        return parse_duration(value, target) ||
               failed(failure, "--%s takes a duration such as 30s or 1m30s, not \"%s\"",
                      option->name, value);
    if (option->type == TEXT)
        *(const char **)target = value;
    else
        *APPEND(((Words *)target)->items, ((Words *)target)->count) = value;
    return true;
}

typedef struct {
    char **next;
    Arguments *arguments;
    const Option **used;
    size_t used_count;
    Failure *failure;
} Parser;

static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1];
}

static bool use_option(Parser *parser, const char *name, bool is_letter, const char **value)
{
    const Option *option = options;
    while (option->name && !(is_letter ? option->letter == *name : same_text(option->name, name)))
        option++;
    if (!option->name)
        return failed_on_option(parser->failure, parser->arguments->command, name);
    *APPEND(parser->used, parser->used_count) = option;
    /* A short flag that takes no value may be followed by more short flags, as in -Av. */
    if (is_letter && option->type == SWITCH && **value != '=')
        return set_option(parser->arguments, option, NULL, parser->failure);
    const char *given = !is_letter ? *value : **value ? *value + (**value == '=') : NULL;
    /*
     * A flag where a value should be means that the value is missing, as happens with an unset
     * shell variable.
     */
    if (!given && option->type != SWITCH && *parser->next && !is_flag(*parser->next))
        given = *parser->next++;
    *value = "";
    return set_option(parser->arguments, option, given, parser->failure);
}

/*
 * Reject a long flag with one dash, as Go programs accept it. Otherwise -namespace would be read as
 * -n with the value "amespace".
 */
static bool check_dashes(const char *word, Failure *failure)
{
    size_t length = strcspn(word + 1, "=");
    for (const Option *option = options; option->name; option++)
        if (strlen(option->name) == length && starts_with(word + 1, option->name))
            return failed(failure, "unknown flag -%s; did you mean --%s?", option->name,
                          option->name);
    return true;
}

static bool parse_flag(Parser *parser, const char *word)
{
    if (!check_dashes(word, parser->failure))
        return false;
    if (word[1] != '-') {
        for (const char *rest = word + 1; *rest;) {
            const char letter[] = {*rest++, '\0'};
            if (!use_option(parser, letter, true, &rest))
                return false;
        }
        return true;
    }
    const char *sign = strchr(word, '=');
    const char *value = sign ? sign + 1 : NULL;
    char *name = xstrndup(word + 2, sign ? (size_t)(sign - word) - 2 : strlen(word));
    bool ok = use_option(parser, name, false, &value);
    free(name);
    return ok;
}

static bool take_operator_command(Parser *parser)
{
    Arguments *arguments = parser->arguments;
    if (arguments->command && !(arguments->command->bit & RUNS_OPERATOR))
        return failed(parser->failure,
                      "the words after -- are an operator's command, and %s runs none",
                      arguments->command->name);
    arguments->operator_command = *parser->next ? (const char *const *)parser->next : NULL;
    return true;
}

static bool parse_words(Parser *parser)
{
    Arguments *arguments = parser->arguments;
    while (*parser->next) {
        const char *word = *parser->next++;
        if (same_text(word, "--"))
            return take_operator_command(parser);
        if (is_flag(word)) {
            if (!parse_flag(parser, word))
                return false;
        } else if (arguments->command)
            *APPEND(arguments->operands.items, arguments->operands.count) = word;
        else if (same_text(word, "help"))
            arguments->help = true;
        else if (!(arguments->command = command_named(word)))
            return failed_on_command(parser->failure, word);
    }
    return true;
}

static bool resolve_format(Arguments *arguments, Failure *failure)
{
    const char *formats = arguments->command->formats;
    if (!arguments->output) {
        arguments->output = starts_with(formats, "yaml") ? "yaml" : "text";
        return true;
    }
    for (const char *at = formats; *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        if (length == strlen(arguments->output) && starts_with(at, arguments->output))
            return true;
        at += length;
    }
    return failed(failure, "%s has no output format \"%s\"; it has: %s", arguments->command->name,
                  arguments->output, formats);
}

static bool takes(const Command *command, const char *name)
{
    for (const Option *option = options; option->name; option++)
        if ((option->commands & command->bit) && same_text(option->name, name))
            return true;
    return false;
}

static bool check_use(const Parser *parser)
{
    const Arguments *arguments = parser->arguments;
    const Command *command = arguments->command;
    for (size_t i = 0; i < parser->used_count; i++)
        if (!takes(command, parser->used[i]->name))
            return failed(parser->failure, "%s takes no --%s; see `specdrift %s --help`",
                          command->name, parser->used[i]->name, command->name);
    if (arguments->operands.count < command->least_operands ||
        arguments->operands.count > command->most_operands)
        return failed(parser->failure, "usage: specdrift %s %s", command->name, command->operands);
    return true;
}

bool parse_arguments(int argc, char **argv, Arguments *arguments, Failure *failure)
{
    *arguments = (Arguments){.settle = -1, .request_timeout = -1, .wait = -1, .budget = -1};
    Parser parser = {argv + (argc > 0), arguments, NULL, 0, failure};
    bool ok = parse_words(&parser);
    static const char *const no_words[] = {NULL};
    if (!arguments->operator_command &&
        (arguments->operator_name || arguments->operator_files.count))
        arguments->operator_command = no_words;
    if (ok && arguments->command && !arguments->help)
        ok = check_use(&parser) && resolve_format(arguments, failure);
    free(parser.used);
    return ok;
}

void arguments_free(Arguments *arguments)
{
    for (const Option *option = options; option->name; option++)
        if (option->type == LIST) {
            /* Several rows may share the list. */
            Words *words = (Words *)((char *)arguments + option->offset);
            free(words->items);
            words->items = NULL;
        }
    free(arguments->operands.items);
}
