/* Starts the program: sets up signals, parses the arguments and runs the command. */
#include "cli/cli.h"
#include "report/output.h"
#include "support/terminal.h"

#include <signal.h>
#include <unistd.h>

static void give_up(int number)
{
    static const char message[] = "\nspecdrift: stopped by a signal before the job was done\n";
    (void)number;
    ssize_t ignored = write(STDERR_FILENO, message, sizeof message - 1);
    (void)ignored;
    _exit(EXIT_INCOMPLETE);
}

static int run(int argc, char **argv, Arguments *arguments)
{
    Failure failure;
    if (argc == 2 && (same_text(argv[1], "--version") || same_text(argv[1], "version"))) {
        printf("specdrift %s\n", specdrift_version());
    } else if (!parse_arguments(argc, argv, arguments, &failure)) {
        complain("%s", failure.message);
        return EXIT_INCOMPLETE;
    } else if (!arguments->help && !arguments->command) {
        write_overview(stderr);
        return EXIT_INCOMPLETE;
    } else if (!arguments->help) {
        return arguments->command->run(arguments);
    } else if (arguments->command) {
        write_help(stdout, arguments->command);
    } else {
        write_overview(stdout);
    }
    return flush_stdout() ? EXIT_CLEAN : EXIT_INCOMPLETE;
}

/* With this, no caller in the program needs to check what jansson or the library allocates. */
static void *allocate_or_exit(size_t size)
{
    return must(malloc(size));
}

int main(int argc, char **argv)
{
    json_set_alloc_funcs(allocate_or_exit, free);
    json_object_seed(0);
    /*
     * With these ignored, a closed pipe or a file size limit becomes a write error that we report.
     */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGINT, give_up);
    signal(SIGTERM, give_up);
    Arguments arguments = {0};
    int status = run(argc, argv, &arguments);
    status = status == EXIT_FOUND && arguments.exit_zero ? EXIT_CLEAN : status;
    arguments_free(&arguments);
    return status;
}
