/* Writes the help texts and the man page from the tables of commands and flags. */
#include "cli/cli.h"

#define PURPOSE "find drift between Kubernetes custom resources and what operators derive from them"
#define EXIT_STATUS                                                                                \
    "0 means nothing to do; 1, drift or another problem was found; 2, the job could not be\n"      \
    "done in full.\n"

static char *spelling_of(const Option *option)
{
    char letter[] = {'-', option->letter, ',', ' ', '\0'};
    return xprintf("%s--%s%s%s", option->letter ? letter : "    ", option->name,
                   option->value ? " " : "", option->value ? option->value : "");
}

static char *description_of(const Option *option, const Command *command)
{
    bool lists_formats = option->letter == 'o';
    return xprintf("%s%s%s", option->help, lists_formats ? ": " : "",
                   lists_formats ? command->formats : "");
}

void write_overview(FILE *out)
{
    fputs("specdrift: " PURPOSE "\n\nUsage: specdrift COMMAND [FLAGS]\n\nCommands:\n", out);
    for (const Command *command = commands; command->name; command++)
        fprintf(out, "  %-11s %s\n", command->name, command->summary);
    fputs("\nExamples:\n  specdrift audit -A\n  specdrift audit -f registry.yaml -f live.yaml\n"
          "  specdrift fix -n registry\n\nExit status: " EXIT_STATUS
          "\n`specdrift COMMAND --help` shows its flags, and `specdrift --version` the version.\n",
          out);
}

void write_help(FILE *out, const Command *command)
{
    fprintf(out, "%s.\n\nUsage: specdrift %s %s [FLAGS]\n\nExamples:\n", command->summary,
            command->name, command->operands);
    for (const char *line = command->examples; *line; line += strcspn(line, "\n") + 1)
        fprintf(out, "  %.*s\n", (int)strcspn(line, "\n"), line);
    fputs("\nFlags:\n", out);
    for (const Option *option = options; option->name; option++) {
        if (!(option->commands & command->bit))
            continue;
        char *spelling = spelling_of(option);
        char *description = description_of(option, command);
        fprintf(out, "  %-31s %s\n", spelling, description);
        free(spelling);
        free(description);
    }
}

static void put_roff(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    for (text += strspn(text, " "); *text; text++)
        fprintf(out, "%s%c", *text == '-' ? "\\" : "", *text);
    fputs(after, out);
}

static void put_man_command(FILE *out, const Command *command)
{
    fprintf(out, ".SS %s ", command->name);
    put_roff(out, "", command->operands, "\n");
    put_roff(out, "", command->summary, ".\n");
    put_roff(out, ".PP\n.EX\n", command->examples, ".EE\n");
    for (const Option *option = options; option->name; option++) {
        if (!(option->commands & command->bit))
            continue;
        char *spelling = spelling_of(option);
        char *description = description_of(option, command);
        put_roff(out, ".TP\n\\fB", spelling, "\\fR\n");
        put_roff(out, "", description, ".\n");
        free(spelling);
        free(description);
    }
}

void write_man_page(FILE *out)
{
    fputs(".TH SPECDRIFT 1 \"\" \"specdrift " SPECDRIFT_VERSION
          "\"\n.SH NAME\nspecdrift \\- " PURPOSE
          "\n.SH SYNOPSIS\n.B specdrift\n.I COMMAND\n.RI [ FLAGS ]\n.SH COMMANDS\n",
          out);
    for (const Command *command = commands; command->name; command++)
        put_man_command(out, command);
    fputs(".SH EXIT STATUS\n" EXIT_STATUS ".SH ENVIRONMENT\n"
          ".TP\n.B KUBECONFIG\nThe kubeconfig files, as for kubectl.\n"
          ".TP\n.B NO_COLOR\nIf set, a terminal gets no colour.\n"
          ".SH SEE ALSO\n.BR kubectl (1),\nand the manual in share/doc/specdrift.\n",
          out);
}
