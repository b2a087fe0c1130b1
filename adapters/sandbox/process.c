/* Child processes that run beside the program and die with it. */
#include "sandbox/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { CANNOT_RUN = 127 };

const char *search_path(void)
{
    const char *path = getenv("PATH");
    return path ? path : "/usr/local/bin:/usr/bin:/bin";
}

static bool is_program(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && access(path, X_OK) == 0;
}

char *find_program(const char *name, const char *folders)
{
    if (strchr(name, '/'))
        return is_program(name) ? xstrdup(name) : NULL;
    while (*folders) {
        int length = (int)strcspn(folders, ":");
        char *path = xprintf("%.*s/%s", length, folders, name);
        if (length && is_program(path))
            return path;
        free(path);
        folders += length + (folders[length] == ':');
    }
    return NULL;
}

/* ---- Starting ---- */

static void reset_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* In a session of its own, the child gets no Ctrl-C and cannot type into the terminal. */
static _Noreturn void become(const Launch *launch, int log, pid_t parent)
{
    setsid();
    reset_signals();
    dup2(launch->input ? launch->input : open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    if (launch->prepare)
        launch->prepare(launch->context);
    closefrom(STDERR_FILENO + 1);
    if (!launch->outlives_us && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        _exit(CANNOT_RUN);
    if (!launch->folder || chdir(launch->folder) == 0)
        execve(launch->arguments[0], (char **)launch->arguments, (char **)launch->environment);
    static const char message[] = "the program could not be executed\n";
    ssize_t ignored = write(STDERR_FILENO, message, sizeof message - 1);
    (void)ignored;
    _exit(CANNOT_RUN);
}

/*
 * After fork(), each page that a thread writes is copied, which cost a fifth of specdrift's time in
 * a probe. posix_spawn() cannot enter a namespace. The child makes only system calls.
 */
static pid_t spawn(const Launch *launch, int log)
{
    pid_t parent = getpid();
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    pid_t child = vfork();
    if (child == 0)
        become(launch, log, parent);
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    return child;
}

bool process_start(Process *process, const Launch *launch, Failure *failure)
{
    *process = (Process){0};
    int log = memfd_create("log", MFD_CLOEXEC);
    pid_t child = log >= 0 && fcntl(log, F_SETFL, O_APPEND) == 0 ? spawn(launch, log) : -1;
    if (child > 0) {
        *process = (Process){child, log};
        return true;
    }
    failed(failure, "cannot start %s: %s", launch->arguments[0], strerror(errno));
    if (log >= 0)
        close(log);
    return false;
}

/* ---- Looking into /proc ---- */

typedef struct {
    char text[1024];
} ProcFile;

static ProcFile read_thread_file(pid_t pid, long thread, const char *name)
{
    ProcFile content = {""};
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%ld/%s", pid, thread, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        ssize_t length = read(file, content.text, sizeof content.text - 1);
        content.text[length > 0 ? length : 0] = '\0';
        close(file);
    }
    return content;
}

/* Takes the next number off a list of them. 0 at its end. */
static pid_t next_pid(char **list)
{
    return (pid_t)strtol(*list, list, 10);
}

static bool is_thread_busy(pid_t pid, long thread)
{
    ProcFile stat = read_thread_file(pid, thread, "stat");
    const char *name_end = strrchr(stat.text, ')');
    return name_end && (starts_with(name_end, ") R") || starts_with(name_end, ") D"));
}

static double cpu_seconds_of(pid_t pid)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return 0;
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static void add_load(pid_t pid, ProcessLoad *load)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *threads = opendir(path);
    if (!threads)
        return;
    load->cpu_seconds += cpu_seconds_of(pid);
    if (load->count < COUNT_OF(load->pids))
        load->pids[load->count++] = pid;
    for (const struct dirent *entry; (entry = readdir(threads));) {
        long thread = strtol(entry->d_name, NULL, 10);
        if (!thread)
            continue;
        load->threads++;
        load->is_busy = load->is_busy || is_thread_busy(pid, thread);
        ProcFile children = read_thread_file(pid, thread, "children");
        char *list = children.text;
        for (pid_t child; (child = next_pid(&list));)
            add_load(child, load);
    }
    closedir(threads);
}

ProcessLoad process_load(const Process *process)
{
    ProcessLoad load = {0};
    add_load(process->pid, &load);
    return load;
}

bool process_has_run_since(const ProcessLoad *load)
{
    double seconds = 0;
    for (size_t i = 0; i < load->count; i++)
        seconds += cpu_seconds_of(load->pids[i]);
    return !load->count || seconds != load->cpu_seconds;
}

/* ---- Ending ---- */

/* It leaves the process unreaped, so that its id cannot pass to another before it is killed. */
char *process_ending(const Process *process)
{
    siginfo_t end = {0};
    if (waitid(P_PID, (id_t)process->pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || !end.si_pid)
        return NULL;
    return xprintf(end.si_code == CLD_EXITED ? "it exited with status %d"
                                             : "it was ended by signal %d",
                   end.si_status);
}

static void await_ending(const Process *process, double seconds)
{
    char *ending = NULL;
    for (double end = seconds_now() + seconds; !ending && seconds_now() < end; usleep(2000))
        ending = process_ending(process);
    free(ending);
}

void process_kill(Process *process)
{
    if (!process->pid)
        return;
    /* Bubblewrap exits once its child has, and by then that child's PID namespace is empty. */
    ProcFile children = read_thread_file(process->pid, process->pid, "children");
    char *list = children.text;
    for (pid_t child; (child = next_pid(&list));)
        kill(child, SIGKILL);
    if (list != children.text)
        await_ending(process, 1);
    kill(-process->pid, SIGKILL);
    kill(process->pid, SIGKILL);
    waitpid(process->pid, NULL, 0);
    close(process->log);
    *process = (Process){0};
}

char *process_take_log(const Process *process, size_t limit)
{
    struct stat facts;
    if (!process->pid || fstat(process->log, &facts) != 0)
        return xstrdup("");
    off_t start = facts.st_size > (off_t)limit ? facts.st_size - (off_t)limit : 0;
    char *bytes = xcalloc(limit + 1, 1);
    ssize_t length = pread(process->log, bytes, limit, start);
    for (ssize_t i = 0; i < length; i++)
        if (!bytes[i])
            bytes[i] = ' ';
    const char *line_end = start ? strchr(bytes, '\n') : NULL;
    char *text = xstrdup(line_end && line_end[1] ? line_end + 1 : bytes);
    free(bytes);
    int ignored = ftruncate(process->log, 0);
    (void)ignored;
    return text;
}
