/* Implements the completion command, which prints shell completions or the man page. */
#include "cli/completion_names.h"
#include "report/output.h"
#include "support/terminal.h"

static bool takes_file(const Option *option)
{
    return same_text(option->value, "FILE");
}

/* The operand of this command that prints the values of a flag, or NULL if there is none. */
static const char *names_for(const Option *option)
{
    if (same_text(option->name, "namespace") || same_text(option->name, "exclude-namespace"))
        return "namespaces";
    return same_text(option->name, "context") ? "contexts" : NULL;
}

/*
 * Bash splits words at ":", which the contexts of EKS contain, and at "=". The names are compared
 * one by one, because compgen -W would run a command that a name holds.
 */
static const char bash_functions[] =
    "_specdrift_split() {\n"
    "  local each joins=''\n"
    "  for each in \"${COMP_WORDS[@]:0:COMP_CWORD+1}\"; do\n"
    "    if [[ $each == : || ( $joins && $each ) ]]; then\n"
    "      typed[${#typed[@]}-1]+=$each\n"
    "    elif [[ $each != = ]]; then\n"
    "      typed+=(\"$each\")\n"
    "    fi\n"
    "    [[ $each == : ]] && joins=yes || joins=''\n"
    "  done\n"
    "  [[ $each != = ]] || typed+=('')\n"
    "}\n"
    "_specdrift_names() {\n"
    "  local i name flags=() before=${word%\"${word##*:}\"}\n"
    "  for ((i = 1; i < ${#typed[@]} - 2; i++)); do\n"
    "    if [[ ${typed[i]} == --kubeconfig || ${typed[i]} == --context ]]; then\n"
    "      flags+=(\"${typed[i]}\" \"${typed[i + 1]/#\\~/$HOME}\")\n"
    "    fi\n"
    "  done\n"
    "  [[ $COMP_WORDBREAKS == *:* ]] || before=''\n"
    "  COMPREPLY=()\n"
    "  while IFS= read -r name; do\n"
    "    [[ $name != \"$word\"* ]] || COMPREPLY+=(\"$(printf %q \"${name#\"$before\"}\")\")\n"
    "  done < <(\"${typed[0]/#\\~/$HOME}\" completion \"$1\" \"${flags[@]}\" 2>/dev/null)\n"
    "}\n";

static const char zsh_functions[] =
    "_specdrift_names() {\n"
    "  local kind=$1 flag\n"
    "  local -a flags names\n"
    "  for flag in --kubeconfig --context; do\n"
    "    [[ -z $opt_args[$flag] ]] || flags+=($flag ${${(Q)opt_args[$flag]}/#\\~/$HOME})\n"
    "  done\n"
    "  names=(${(f)\"$($program completion $kind $flags 2>/dev/null)\"})\n"
    "  compadd -a names\n"
    "}\n";

static const char fish_functions[] =
    "function __specdrift_names\n"
    "    set -l typed (commandline -opc)\n"
    "    set -l flags (string match -r -- '^--(?:kubeconfig|context)=.+' $typed)\n"
    "    for at in (seq 3 (count $typed))\n"
    "        set -l flag $typed[(math $at - 1)]\n"
    "        if contains -- $flag --kubeconfig --context\n"
    "            set -a flags $flag (string replace -r -- '^~' $HOME $typed[$at])\n"
    "        end\n"
    "    end\n"
    "    $typed[1] completion $argv $flags 2>/dev/null\n"
    "end\n";

static void write_bash(FILE *out)
{
    fputs(bash_functions, out);
    fputs("_specdrift() {\n  local typed=() flags='' formats=''\n  _specdrift_split\n"
          "  local word=${typed[${#typed[@]}-1]} flag=${typed[${#typed[@]}-2]}\n"
          "  case $flag in\n    --context) _specdrift_names contexts; return ;;\n"
          "    -n | --namespace | --exclude-namespace) _specdrift_names namespaces; return ;;\n"
          "  esac\n  case ${COMP_WORDS[1]} in\n",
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
    fputs("'\n  elif [[ $flag =~ ^(-o|--output)$ ]]; then\n"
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
        else if (names_for(option))
            fprintf(out, ":%s:{_specdrift_names %s}", option->value, names_for(option));
        else if (option->value)
            fprintf(out, ":%s:%s", option->value, takes_file(option) ? "_files" : " ");
        fputc('"', out);
    }
}

static void write_zsh(FILE *out)
{
    fputs("#compdef specdrift kubectl-specdrift\n", out);
    fputs(zsh_functions, out);
    fputs("_specdrift() {\n  local program=$words[1]\n  if ((CURRENT == 2)); then\n"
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
    fputs(fish_functions, out);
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
            if (names_for(option))
                fprintf(out, " -a '(__specdrift_names %s)'", names_for(option));
            fprintf(out, "%s -d \"%s\"\n",
                    takes_file(option) ? " -r"
                    : option->value    ? " -x"
                                       : "",
                    option->help);
        }
    }
}

static int print_names(const Arguments *arguments, bool (*print)(const Arguments *, Failure *))
{
    Failure failure;
    bool ok = print(arguments, &failure);
    if (!ok)
        complain("%s", failure.message);
    return flush_stdout() && ok ? EXIT_CLEAN : EXIT_INCOMPLETE;
}

int run_completion(const Arguments *arguments)
{
    if (same_text(arguments->operands.items[0], "contexts"))
        return print_names(arguments, print_contexts);
    if (same_text(arguments->operands.items[0], "namespaces"))
        return print_names(arguments, print_namespaces);
    static const struct {
        const char *name;
        void (*write)(FILE *out);
    } writers[] = {
        {"bash", write_bash}, {"zsh", write_zsh}, {"fish", write_fish}, {"man", write_man_page}};
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        if (same_text(writers[i].name, arguments->operands.items[0])) {
            writers[i].write(stdout);
            return flush_stdout() ? EXIT_CLEAN : EXIT_INCOMPLETE;
        }
    complain("usage: specdrift completion %s", arguments->command->operands);
    return EXIT_INCOMPLETE;
}
