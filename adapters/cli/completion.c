/* Implements the completion command, which prints shell completions or the man page. */
#include "cli/cli.h"
#include "report/output.h"
#include "support/terminal.h"

static bool takes_file(const Option *option)
{
    return equal(option->value, "FILE");
}

static void write_bash(FILE *out)
{
    fputs("_specdrift() {\n  local word=${COMP_WORDS[COMP_CWORD]} flags='' formats=''\n"
          "  case ${COMP_WORDS[1]} in\n",
          out);
    for (const Command *command = commands; command->name; command++) {
        fprintf(out, "    %s) formats='%s' flags='", command->name, command->formats);
        for (const Option *option = options; option->name; option++)
            if (option->commands & command->bit)
                fprintf(out, " --%s", option->name);
        fputs("' ;;\n", out);
    }
    fputs("  esac\n  local choices=''\n  if ((COMP_CWORD == 1)); then\n    choices='", out);
    for (const Command *command = commands; command->name; command++)
        fprintf(out, " %s", command->name);
    fputs("'\n  elif [[ ${COMP_WORDS[COMP_CWORD - 1]} =~ ^(-o|--output)$ ]]; then\n"
          "    choices=$formats\n  elif [[ $word == -* ]]; then\n    choices=$flags\n  fi\n"
          "  mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n}\n"
          "complete -o default -F _specdrift specdrift kubectl-specdrift\n",
          out);
}

static void put_zsh_flags(FILE *out, const Command *command)
{
    for (const Option *option = options; option->name; option++) {
        if (!(option->commands & command->bit))
            continue;
        fputs(" \\\n      '*'", out);
        if (option->letter)
            fprintf(out, "{-%c,--%s}", option->letter, option->name);
        else
            fprintf(out, "--%s", option->name);
        fprintf(out, "\"[%s]", option->help);
        if (option->letter == 'o')
            fprintf(out, ":format:(%s)", command->formats);
        else if (option->value)
            fprintf(out, ":%s:%s", option->value, takes_file(option) ? "_files" : " ");
        fputc('"', out);
    }
}

static void write_zsh(FILE *out)
{
    fputs("#compdef specdrift kubectl-specdrift\n_specdrift() {\n  if ((CURRENT == 2)); then\n"
          "    local -a names=(\n",
          out);
    for (const Command *command = commands; command->name; command++)
        fprintf(out, "      \"%s:%s\"\n", command->name, command->summary);
    fputs("    )\n    _describe command names\n    return\n  fi\n"
          "  shift words\n  ((CURRENT--))\n  case $words[1] in\n",
          out);
    for (const Command *command = commands; command->name; command++) {
        fprintf(out, "    %s) _arguments '*:file:_files'", command->name);
        put_zsh_flags(out, command);
        fputs(" ;;\n", out);
    }
    fputs("  esac\n}\nif [[ $funcstack[1] == _specdrift ]]; then\n  _specdrift \"$@\"\n"
          "else\n  compdef _specdrift specdrift\nfi\n",
          out);
}

static void write_fish(FILE *out)
{
    for (const Command *command = commands; command->name; command++) {
        fprintf(out, "complete -c specdrift -f -n __fish_use_subcommand -a %s -d \"%s\"\n",
                command->name, command->summary);
        for (const Option *option = options; option->name; option++) {
            if (!(option->commands & command->bit))
                continue;
            fprintf(out, "complete -c specdrift -n '__fish_seen_subcommand_from %s' -l %s",
                    command->name, option->name);
            if (option->letter)
                fprintf(out, " -s %c", option->letter);
            if (option->letter == 'o')
                fprintf(out, " -a '%s'", command->formats);
            fprintf(out, "%s -d \"%s\"\n",
                    takes_file(option) ? " -r"
                    : option->value    ? " -x"
                                       : "",
                    option->help);
        }
    }
}

int run_completion(const Arguments *arguments)
{
    static const struct {
        const char *name;
        void (*write)(FILE *out);
    } writers[] = {
        {"bash", write_bash}, {"zsh", write_zsh}, {"fish", write_fish}, {"man", write_man_page}};
    for (size_t i = 0; i < LENGTH_OF(writers); i++)
        if (equal(writers[i].name, arguments->operands.items[0])) {
            writers[i].write(stdout);
            return flush_stdout() ? EXIT_CLEAN : EXIT_INCOMPLETE;
        }
    complain("usage: specdrift completion %s", arguments->command->operands);
    return EXIT_INCOMPLETE;
}
