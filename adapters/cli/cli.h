/* Declares the tables of commands and flags that drive parsing, help, man page and completions. */
#ifndef ADAPTERS_CLI_H
#define ADAPTERS_CLI_H

#include "audit/clusters.h"

enum { EXIT_CLEAN = 0, EXIT_FOUND = 1, EXIT_INCOMPLETE = 2 };

typedef struct {
    const struct Command *command;
    Words operands;
    Words files, contexts, specs, params, rules, crds, fail_on, excluded_namespaces, as_groups;
    const char *as, *listen;
    const char *kustomization, *field_manager; /* These and `base` are for plan. */
    Words base;
    const char *kubeconfig, *namespace, *selector, *manager, *output, *output_file, *expect;
    double settle, request_timeout, wait; /* In seconds; negative if not given. */
    bool all_namespaces, all_contexts, complete, strict, show_secrets, exit_zero, verbose, watch,
        yes, dry_run, allow_data_loss, keep_overrides, update, help, hide_values, server_side;
    /* For the commands that run an operator. */
    const char *const
        *operator_command;     /* What follows "--", then NULL. NULL if no operator runs. */
    const char *operator_name; /* With this or `operator_files`, the command may be empty. */
    Words operator_files;
    Words variables, only, live;
    const char *root, *save, *environment_from, *recordings, *combinations;
    double budget;
    bool no_isolation, read_secrets;
} Arguments;

/* Each command has a bit, so that an option can list the commands that accept it. */
enum {
    AUDIT = 1 << 0,
    FIX = 1 << 1,
    DIFF = 1 << 2,
    RENDER = 1 << 3,
    TEST = 1 << 4,
    LINT = 1 << 5,
    DOCTOR = 1 << 6,
    HEALTH = 1 << 7,
    SPECS = 1 << 8,
    COMPLETION = 1 << 9,
    PROBE = 1 << 10,
    PLAN = 1 << 11,
};

/* These take an operator's command after "--". */
enum { RUNS_OPERATOR = PROBE | AUDIT | FIX | RENDER | PLAN };

typedef struct Command {
    const char *name;
    unsigned bit;
    const char *operands;
    size_t least_operands, most_operands;
    const char *formats; /* Separated by spaces; the first is the default. */
    const char *summary;
    const char *examples; /* One example on each line. */
    int (*run)(const Arguments *arguments);
    const char *heading; /* Set in the first row of a group. */
} Command;

typedef enum { SWITCH, TEXT, LIST, DURATION } OptionType;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): this order reads best in the table. */
typedef struct {
    const char *name;
    char letter;
    const char *value; /* The value's placeholder in help, such as FILE. */
    OptionType type;
    size_t offset; /* Where in Arguments the value is stored. */
    unsigned commands;
    const char *help;
    const char *heading; /* Set in the first row of a group. */
} Option;

/* Each table ends with an empty row. */
extern const Command commands[];
extern const Option options[];

/* Call arguments_free() afterwards, even after a failure. */
bool parse_arguments(int argc, char **argv, Arguments *arguments, Failure *failure);
void arguments_free(Arguments *arguments);
const Command *command_named(const char *name);

void write_overview(FILE *out);
void write_help(FILE *out, const Command *command);
void write_man_page(FILE *out);

int run_audit(const Arguments *arguments);
int run_fix(const Arguments *arguments);
int run_diff(const Arguments *arguments);
int run_render(const Arguments *arguments);
int run_plan(const Arguments *arguments);
int run_probe(const Arguments *arguments);
int run_test(const Arguments *arguments);
int run_lint(const Arguments *arguments);
int run_doctor(const Arguments *arguments);
int run_health(const Arguments *arguments);
int run_specs(const Arguments *arguments);
int run_completion(const Arguments *arguments);

#endif
