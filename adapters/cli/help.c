/* Writes the help texts and the man page from the tables of commands and flags. */
#include "cli/cli.h"

#define PURPOSE "find drift between Kubernetes custom resources and what operators derive from them"
#define MANUAL "share/doc/specdrift/README.md, under /usr or your PREFIX"
#define EXIT_STATUS                                                                                \
    "0 means nothing to do; 1, drift or another problem was found; 2, the job could not be\n"      \
    "done in full.\n"

enum { FLAG_COLUMNS = 38, LINE_COLUMNS = 100 };

typedef void PutHeading(FILE *out, const char *heading);
typedef void PutFlag(FILE *out, const char *spelling, const char *description);

/* A heading is put only if the command has a flag under it. */
static void put_flags(FILE *out, const Command *command, PutHeading *put_heading, PutFlag *put_flag)
{
    const char *heading = NULL;
    for (const Option *option = options; option->name; option++) {
        heading = option->heading ? option->heading : heading;
        if (!(option->commands & command->bit))
            continue;
        if (heading)
            put_heading(out, heading);
        heading = NULL;
        char letter[] = {'-', option->letter, ',', ' ', '\0'};
        char *spelling = xprintf("%s--%s%s%s", option->letter ? letter : "    ", option->name,
                                 option->value ? " " : "", option->value ? option->value : "");
        char *description = option->letter == 'o'
                                ? xprintf("%s: %s", option->help, command->formats)
                                : xstrdup(option->help);
        put_flag(out, spelling, description);
        free(spelling);
        free(description);
    }
}

static void put_text_heading(FILE *out, const char *heading)
{
    fprintf(out, "\n%s:\n", heading);
}

static void put_text_flag(FILE *out, const char *spelling, const char *description)
{
    int column = fprintf(out, "  %-*s", FLAG_COLUMNS - 2, spelling);
    for (const char *word = description; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (column + 1 + length > LINE_COLUMNS)
            column = fprintf(out, "\n%*s", FLAG_COLUMNS, "") - 1;
        column += fprintf(out, " %.*s", length, word);
        word += length;
    }
    fputc('\n', out);
}

void write_overview(FILE *out)
{
    fputs("specdrift: " PURPOSE "\n\nUsage: specdrift COMMAND [FLAGS]\n", out);
    for (const Command *command = commands; command->name; command++) {
        if (command->heading)
            put_text_heading(out, command->heading);
        fprintf(out, "  %-11s %s\n", command->name, command->summary);
    }
    fputs(
        "\nExit status: " EXIT_STATUS
        "\n`specdrift COMMAND --help` shows its flags and examples, and `specdrift --version` the "
        "version.\nThe manual starts at " MANUAL ".\n",
        out);
}

void write_help(FILE *out, const Command *command)
{
    fprintf(out, "%s.\n\nUsage: specdrift %s [FLAGS] %s\n\nExamples:\n", command->summary,
            command->name, command->operands);
    for (const char *line = command->examples; *line; line += strcspn(line, "\n") + 1)
        fprintf(out, "  %.*s\n", (int)strcspn(line, "\n"), line);
    put_flags(out, command, put_text_heading, put_text_flag);
}

static void put_roff(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    for (text += strspn(text, " "); *text; text++)
        fprintf(out, "%s%c", *text == '-' ? "\\" : "", *text);
    fputs(after, out);
}

static void put_man_heading(FILE *out, const char *heading)
{
    put_roff(out, ".PP\n\\fI", heading, "\\fR\n");
}

static void put_man_flag(FILE *out, const char *spelling, const char *description)
{
    put_roff(out, ".TP\n\\fB", spelling, "\\fR\n");
    put_roff(out, "", description, ".\n");
}

static void put_man_command(FILE *out, const Command *command)
{
    if (command->heading)
        fprintf(out, ".SH %s\n", command->heading);
    fprintf(out, ".SS %s ", command->name);
    put_roff(out, "", command->operands, "\n");
    put_roff(out, "", command->summary, ".\n");
    put_roff(out, ".PP\n.EX\n", command->examples, ".EE\n");
    put_flags(out, command, put_man_heading, put_man_flag);
}

void write_man_page(FILE *out)
{
    fputs(".TH SPECDRIFT 1 \"\" \"specdrift " SPECDRIFT_VERSION
          "\"\n.SH NAME\nspecdrift \\- " PURPOSE
          "\n.SH SYNOPSIS\n.B specdrift\n.I COMMAND\n.RI [ FLAGS ]\n",
          out);
    for (const Command *command = commands; command->name; command++)
        put_man_command(out, command);
    fputs(
        ".SH EXIT STATUS\n" EXIT_STATUS ".SH ENVIRONMENT\n"
        ".TP\n.B KUBECONFIG\nThe kubeconfig files, as for kubectl.\n"
        ".TP\n.B KUBEBUILDER_ASSETS\nA folder with the sandbox's kube\\-apiserver and etcd, if not "
        "those from\n.BR specdrift\\-setup .\n"
        ".TP\n.B NO_COLOR\nIf set, a terminal gets no colour.\n"
        ".SH SEE ALSO\n.BR kubectl (1),\nand the manual at " MANUAL ".\n",
        out);
}
