/* Lists every command and flag. A new one starts with a row here. */
#include "cli/cli.h"

#include <stddef.h>

#define REPORTS "text table json kubectl junit sarif policyreport prometheus"

/* clang-format off */
const Command commands[] = {
    {"audit", AUDIT, "[[KIND/]NAME...] [-- COMMAND...]", 0, SIZE_MAX, REPORTS,
     "Find drift between custom resources and their objects, in the cluster or in files",
     "specdrift audit -A\n"
     "specdrift audit -f registry.yaml -f live/\n"
     "specdrift audit -A -o prometheus --output-file specdrift.prom --exit-zero\n"
     "specdrift audit -A --watch --listen :9464\n"
     "specdrift audit -A --operator shelves/operator\n"
     "specdrift audit -A --operator shelves/operator --recordings kept/\n"
     "specdrift audit -A --recordings kept/\n", run_audit,
     .heading = "For administrators"},
    {"fix", FIX, "[[KIND/]NAME...] [-- COMMAND...]", 0, SIZE_MAX, REPORTS,
     "Audit the cluster and apply the safe patches",
     "specdrift fix -n registry catalog\n"
     "specdrift fix -A --dry-run\n"
     "specdrift fix -A --yes --watch\n", run_fix},
    {"health", HEALTH, "[KIND[/NAME]...]", 0, SIZE_MAX, "text json",
     "Tell whether objects have reached the state that they ask for",
     "specdrift health -n registry\n"
     "specdrift health deployment/web statefulsets --wait 2m\n"
     "specdrift health -f live.yaml\n", run_health},
    {"plan", PLAN, "[-f EDITED | -k DIR] [--live FILE|DIR] [-- COMMAND...]", 0, 0, "text markdown json sarif",
     "Show what an edit, or a newer operator, would change in the live objects",
     "specdrift plan -f registry.yaml\n"
     "specdrift plan -k overlays/prod --base ../main/overlays/prod -o markdown\n"
     "specdrift plan -f shelf.yaml --operator shelves/operator\n"
     "specdrift plan -A --operator-files new-release/\n", run_plan,
     .heading = "For reviewers of a change"},
    {"probe", PROBE, "-f SAMPLE --crd FILE|DIR -- COMMAND...", 0, 0, "text json junit",
     "Run an operator in a sandbox, and find the edits that it gets wrong",
     "specdrift probe -f sample.yaml --crd config/crd/bases -- bin/manager\n"
     "specdrift probe -f sample.yaml --operator-files dist/install.yaml\n"
     "specdrift probe -f sample.yaml --crd crds/ --only spec.headless --env DEBUG=1 -- bin/manager\n", run_probe,
     .heading = "For the authors of operators"},
    {"doctor", DOCTOR, "[CRD...]", 0, SIZE_MAX, "text json",
     "Tell what a CustomResourceDefinition does to status writes",
     "specdrift doctor shelves.example.com\n"
     "specdrift doctor --expect chart/crds/shelves.yaml\n"
     "specdrift doctor -f crd.yaml -f shelf.yaml\n", run_doctor},
    {"diff", DIFF, "DESIRED LIVE", 2, 2, REPORTS,
     "Compare desired objects with live ones, with no spec",
     "specdrift diff desired.yaml live.yaml\n"
     "kubectl get deploy web -o json --show-managed-fields | specdrift diff web.yaml -\n", run_diff},
    {"test", TEST, "DIR...", 1, SIZE_MAX, "text json junit",
     "Run the fixture pairs in these folders",
     "specdrift test fixtures/\n"
     "specdrift test --spec shelf.yaml --update fixtures/headless\n", run_test,
     .heading = "For the authors of specs and tests"},
    {"render", RENDER, "-f FILE [NAME...] [-- COMMAND...]", 0, SIZE_MAX, "yaml json",
     "Print what a custom resource should derive",
     "specdrift render -f registry.yaml -n registry\n"
     "specdrift render -f shelf.yaml --crd crds/ -- bin/manager\n", run_render},
    {"lint", LINT, "SPEC", 1, 1, "text json",
     "Check a spec file, or a built-in spec, for mistakes",
     "specdrift lint shelf.yaml --crd shelves.crd.yaml\n", run_lint},
    {"specs", SPECS, "[NAME]", 0, 1, "text json",
     "List the built-in specs, or print one",
     "specdrift specs\n"
     "specdrift specs devfile >mine.yaml\n", run_specs},
    {"completion", COMPLETION, "bash|zsh|fish|man|contexts|namespaces", 1, 1, "text",
     "Print a shell's completions, the man page, or the names that the completions offer",
     "source <(specdrift completion bash)\n", run_completion,
     .heading = "For your shell"},
    {0},
};

#define AT(member) offsetof(Arguments, member)

enum {
    CLUSTER = AUDIT | FIX | PLAN | DOCTOR | HEALTH,
    COMPARING = AUDIT | FIX | DIFF,
    ALL = ~0U >> 1,
};

/* A flag that means something else to another command has a row for each meaning. */
const Option options[] = {
    {"filename", 'f', "FILE", LIST, AT(files), AUDIT | DOCTOR | HEALTH,
     "Read this file, folder or - (standard input), not the cluster; repeatable",
     .heading = "What to read"},
    {"filename", 'f', "FILE", LIST, AT(files), PLAN, "The edited file or folder; repeatable"},
    {"filename", 'f', "FILE", LIST, AT(files), PROBE, "The sample resource, with any objects that it needs; repeatable"},
    {"filename", 'f', "FILE", LIST, AT(files), RENDER, "The resources, with any objects that they read; repeatable"},
    {"kustomize", 'k', "DIR", TEXT, AT(kustomization), PLAN,
     "Take the edit from this Kustomization, built with your kustomize or kubectl"},
    {"base", 0, "FILE", LIST, AT(base), PLAN,
     "The file, folder or Kustomization from before the edit, to show what it removes; repeatable"},
    {"live", 0, "FILE", LIST, AT(live), PLAN,
     "Take all the live objects from this file or folder, not the cluster; repeatable"},
    {"complete", 0, NULL, SWITCH, AT(complete), AUDIT | DIFF | RENDER,
     "The files hold all there is: an object that is not in them is missing"},
    {"crd", 0, "FILE", LIST, AT(crds), RUNS_OPERATOR | DIFF,
     "Read CustomResourceDefinitions from this file or folder; repeatable"},
    {"crd", 0, "FILE", LIST, AT(crds), LINT, "Check the spec against the CRD in this file or folder"},
    {"expect", 0, "FILE", TEXT, AT(expect), DOCTOR, "Compare with the CRDs that the operator ships"},
    {"namespace", 'n', "NAME", TEXT, AT(namespace), (CLUSTER & ~FIX) | RENDER,
     "Only this namespace, which also stands in where a file names none"},
    {"namespace", 'n', "NAME", TEXT, AT(namespace), DIFF, "The namespace of the objects that name none"},
    {"namespace", 'n', "NAME", TEXT, AT(namespace), FIX, "Only this namespace"},
    {"all-namespaces", 'A', NULL, SWITCH, AT(all_namespaces), CLUSTER, "All namespaces"},
    {"exclude-namespace", 0, "NAME", LIST, AT(excluded_namespaces), AUDIT | FIX,
     "Leave out the resources of this namespace; repeatable"},
    {"selector", 'l', "LABELS", TEXT, AT(selector), CLUSTER,
     "Only what has these labels in the cluster, such as team=a"},

    {"yes", 'y', NULL, SWITCH, AT(yes), FIX, "Patch without asking", .heading = "Patches"},
    {"dry-run", 0, NULL, SWITCH, AT(dry_run), FIX, "Have the server try each patch, and store none"},
    {"allow-data-loss", 0, NULL, SWITCH, AT(allow_data_loss), COMPARING,
     "Do not withhold a patch that could lose data"},
    {"keep-overrides", 0, NULL, SWITCH, AT(keep_overrides), DIFF, "Leave hand edits out of the patches"},
    {"keep-overrides", 0, NULL, SWITCH, AT(keep_overrides), COMPARING & ~DIFF,
     "Leave hand edits out of the patches, unless the resource sets the field"},

    {"only", 0, "FIELD", LIST, AT(only), PROBE, "Try only this field, or those inside it; repeatable",
     .heading = "What to try"},
    {"budget", 0, "DURATION", DURATION, AT(budget), PROBE, "Stop trying edits after this long (default 10m)"},

    {"ignore", 0, "FILE", LIST, AT(rules), COMPARING | PLAN | PROBE,
     "Apply these waivers and image rewrites; repeatable", .heading = "What counts"},
    {"strict", 0, NULL, SWITCH, AT(strict), COMPARING, "Count every extra entry as drift, whoever wrote it"},
    {"manager", 0, "NAME", TEXT, AT(manager), COMPARING | PLAN, "The operator's name in managedFields"},
    {"field-manager", 0, "NAME", TEXT, AT(field_manager), PLAN,
     "Apply the edit server-side as this manager, or as kubectl-client-side-apply"},
    {"server-side", 0, NULL, SWITCH, AT(server_side), AUDIT,
     "Try each patch as a dry run: what admission or a default keeps is not drift"},

    {"settle", 0, "DURATION", DURATION, AT(settle), AUDIT | FIX,
     "How long drift in a cluster must last to count (default 10s)", .heading = "Waiting and watching"},
    {"wait", 0, "DURATION", DURATION, AT(wait), FIX, "Wait this long for the patched objects to be ready"},
    {"wait", 0, "DURATION", DURATION, AT(wait), HEALTH, "Wait this long for all objects to be Current"},
    {"watch", 'w', NULL, SWITCH, AT(watch), AUDIT | FIX,
     "Keep running, and print a line when a verdict changes"},
    {"listen", 0, "ADDRESS", TEXT, AT(listen), AUDIT | FIX,
     "With --watch, serve /metrics and /healthz on HOST:PORT, or on :PORT of every interface"},

    {"spec", 0, "FILE", LIST, AT(specs), PLAN | AUDIT | FIX | RENDER | TEST | HEALTH | SPECS,
     "Add a spec, or replace a built-in one; repeatable", .heading = "Specs"},
    {"spec", 0, "FILE", LIST, AT(specs), PROBE, "Verify this spec, or the built-in one of this name, against the operator"},
    {"set", 0, "SPEC.PARAM=VALUE", LIST, AT(params), RUNS_OPERATOR | TEST,
     "Tell a spec a value from the operator's environment; repeatable"},
    {"combinations", 0, "COUNT", TEXT, AT(combinations), PROBE,
     "With --spec, check this many random combinations of fields (default 200)"},

    {"operator", 0, "NAMESPACE/DEPLOYMENT", TEXT, AT(operator_name), AUDIT | FIX | RENDER | PLAN,
     "Run the operator that is installed there, in the files or in the cluster",
     .heading = "Running the operator in a sandbox, which specdrift-setup prepares"},
    {"operator-files", 0, "FILE", LIST, AT(operator_files), RUNS_OPERATOR,
     "Run the operator that this file, folder or OLM bundle installs; repeatable"},
    {"env", 0, "NAME=VALUE", LIST, AT(variables), RUNS_OPERATOR,
     "Give the operator this environment variable; repeatable"},
    {"env-from", 0, "NAMESPACE/DEPLOYMENT", TEXT, AT(environment_from), RUNS_OPERATOR,
     "Give the operator the plain variables of this Deployment"},
    {"recordings", 0, "DIR", TEXT, AT(recordings), AUDIT,
     "Save there what the operator derives; with no operator to run, read it back"},
    {"read-secrets", 0, NULL, SWITCH, AT(read_secrets), AUDIT | FIX | RENDER,
     "Give the operator the real data of the Secrets that it reads; none of it is shown or saved"},
    {"root", 0, "DIR", TEXT, AT(root), RUNS_OPERATOR, "Run the operator inside this unpacked image"},
    {"no-isolation", 0, NULL, SWITCH, AT(no_isolation), RUNS_OPERATOR,
     "Run the operator with your network and your rights, where it cannot be isolated"},

    {"kubeconfig", 0, "FILE", TEXT, AT(kubeconfig), CLUSTER | RENDER | COMPLETION, "The kubeconfig to use",
     .heading = "Reaching the cluster"},
    {"context", 0, "NAME", LIST, AT(contexts), AUDIT | FIX, "The kubeconfig's context to use; repeatable"},
    {"context", 0, "NAME", LIST, AT(contexts), PLAN | DOCTOR | HEALTH | COMPLETION, "The kubeconfig's context to use"},
    {"all-contexts", 0, NULL, SWITCH, AT(all_contexts), AUDIT | FIX, "Every context of the kubeconfig"},
    {"as", 0, "USER", TEXT, AT(as), CLUSTER, "Impersonate this user"},
    {"as-group", 0, "GROUP", LIST, AT(as_groups), CLUSTER, "With --as, impersonate this group; repeatable"},
    {"request-timeout", 0, "DURATION", DURATION, AT(request_timeout), CLUSTER,
     "The longest that one request may take (default 60s)"},

    {"output", 'o', "FORMAT", TEXT, AT(output), ALL & ~COMPLETION, "The form of the output",
     .heading = "Output"},
    {"output-file", 0, "FILE", TEXT, AT(output_file), ALL & ~COMPLETION,
     "Replace this file with the output, whole or not at all"},
    {"save", 0, "DIR", TEXT, AT(save), PROBE, "Save each fault there as a fixture pair"},
    {"update", 0, NULL, SWITCH, AT(update), TEST, "Write what was found into each expect.yaml that fails or is missing"},
    {"show-secrets", 0, NULL, SWITCH, AT(show_secrets), COMPARING,
     "Show secret values, and the patches that hold them"},
    {"show-secrets", 0, NULL, SWITCH, AT(show_secrets), PLAN | PROBE | RENDER | DOCTOR,
     "Do not mask secret values"},
    {"hide-values", 0, NULL, SWITCH, AT(hide_values), RUNS_OPERATOR | DIFF | HEALTH | TEST | DOCTOR,
     "Show names and paths, but nothing that could quote an object"},
    {"fail-on", 0, "WHAT", LIST, AT(fail_on), AUDIT | FIX,
     "Exit with 1 for these too: health, status-writes, unchecked, empty, ignored"},
    {"exit-zero", 0, NULL, SWITCH, AT(exit_zero), PROBE | PLAN | COMPARING | DOCTOR | HEALTH,
     "Exit with 0 in place of 1; errors still give 2"},
    {"verbose", 'v', NULL, SWITCH, AT(verbose), AUDIT | FIX | PLAN, "Show notes and whole values, and log each request"},
    {"verbose", 'v', NULL, SWITCH, AT(verbose), DIFF, "Show notes and whole values"},
    {"verbose", 'v', NULL, SWITCH, AT(verbose), DOCTOR | HEALTH, "Log each request"},
    {"verbose", 'v', NULL, SWITCH, AT(verbose), TEST, "Also list the pairs that pass"},
    {"help", 'h', NULL, SWITCH, AT(help), ALL, "Show this help"},
    {0},
};
/* clang-format on */
