/* Moves a new child process into a network of its own, with a way in for its parent. */
#include "sandbox/internal.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define DENY SCMP_ACT_ERRNO(EACCES)

enum { LONGEST_FILTER = 256, SOCKET_TYPE_BITS = 0xf };

/* All is worked out before the fork, since the child of a threaded program may not allocate. */
typedef struct {
    int channel;
    char user_map[32];
    char group_map[32];
    struct sock_filter steps[LONGEST_FILTER];
    struct sock_fprog filter;
} ChildSetup;

/* What the child sends back: an errno, or 0 with a socket attached. */
typedef struct {
    int error;
    struct iovec part;
    _Alignas(struct cmsghdr) char attachment[CMSG_SPACE(sizeof(int))];
    struct msghdr header;
} SocketMessage;

static void message_init(SocketMessage *message)
{
    *message = (SocketMessage){.part = {&message->error, sizeof message->error}};
    message->header = (struct msghdr){.msg_iov = &message->part,
                                      .msg_iovlen = 1,
                                      .msg_control = message->attachment,
                                      .msg_controllen = sizeof message->attachment};
}

/* ---- In the child ---- */

static bool write_text(const char *path, const char *text)
{
    int file = open(path, O_WRONLY);
    return file >= 0 && write(file, text, strlen(text)) >= 0 && close(file) == 0;
}

static bool enter_namespaces(const ChildSetup *setup)
{
    return unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0 &&
           write_text("/proc/self/setgroups", "deny") &&
           write_text("/proc/self/uid_map", setup->user_map) &&
           write_text("/proc/self/gid_map", setup->group_map);
}

static int listen_on_loopback(void)
{
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    struct sockaddr_in address = {AF_INET, htons(PRIVATE_PORT), {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    bool ok = listener >= 0 && ioctl(listener, SIOCSIFFLAGS, &loopback) == 0 &&
              bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
              listen(listener, SOMAXCONN) == 0;
    return ok ? listener : -1;
}

/* Sends the socket to the parent, or with -1 the reason why there is none. */
static void send_socket(int channel, int made)
{
    SocketMessage message;
    message_init(&message);
    if (made >= 0) {
        struct cmsghdr *attachment = CMSG_FIRSTHDR(&message.header);
        *attachment = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof made), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(attachment), &made, sizeof made);
    } else {
        message.error = errno;
        message.header.msg_controllen = 0;
    }
    if (sendmsg(channel, &message.header, 0) < 0 || message.error)
        _exit(EXIT_FAILURE);
}

static void set_up_child(const void *context)
{
    const ChildSetup *setup = context;
    int listener = enter_namespaces(setup) ? listen_on_loopback() : -1;
    bool ok = listener >= 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
              prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &setup->filter) == 0;
    send_socket(setup->channel, ok ? listener : -1);
}

static bool join_namespace(const char *path)
{
    int file = open(path, O_RDONLY);
    return file >= 0 && setns(file, 0) == 0;
}

/* ---- In the parent ---- */

/*
 * A network namespace does not hide the Unix sockets among the caller's files, such as Docker's or
 * an SSH agent's, and a read-only mount does not stop a connection to them. So the process may make
 * only the kinds of socket that the namespace confines, and pairs that are already connected.
 */
static bool restrict_sockets(scmp_filter_ctx rules, bool allows_unix_sockets)
{
    int error = seccomp_attr_set(rules, SCMP_FLTATR_ACT_BADARCH, DENY);
    /* io_uring can make a socket without the system call. */
    error |= seccomp_rule_add(rules, DENY, SCMP_SYS(io_uring_setup), 0);
    error |= seccomp_rule_add(rules, DENY, SCMP_SYS(socket), 1, SCMP_A0(SCMP_CMP_GT, AF_NETLINK));
    for (unsigned family = 0; family < AF_NETLINK; family++)
        if (family != AF_INET && family != AF_INET6 && !(family == AF_UNIX && allows_unix_sockets))
            error |=
                seccomp_rule_add(rules, DENY, SCMP_SYS(socket), 1, SCMP_A0(SCMP_CMP_EQ, family));
    for (unsigned type = 0; type <= SOCKET_TYPE_BITS; type++)
        if (type != SOCK_STREAM && type != SOCK_SEQPACKET)
            error |= seccomp_rule_add(rules, DENY, SCMP_SYS(socketpair), 1,
                                      SCMP_A1(SCMP_CMP_MASKED_EQ, SOCKET_TYPE_BITS, type));
    return !error;
}

/* seccomp_load() allocates, so the filter is compiled here, and the child only installs it. */
static bool compile_filter(ChildSetup *setup, bool allows_unix_sockets, Failure *failure)
{
    scmp_filter_ctx rules = must(seccomp_init(SCMP_ACT_ALLOW));
    int file = memfd_create("filter", MFD_CLOEXEC);
    bool is_compiled = file >= 0 && restrict_sockets(rules, allows_unix_sockets) &&
                       seccomp_export_bpf(rules, file) == 0;
    ssize_t size = is_compiled ? pread(file, setup->steps, sizeof setup->steps, 0) : 0;
    seccomp_release(rules);
    if (file >= 0)
        close(file);
    if (size <= 0 || (size_t)size == sizeof setup->steps)
        return failed(failure, "cannot make a seccomp filter");
    setup->filter =
        (struct sock_fprog){(unsigned short)((size_t)size / sizeof *setup->steps), setup->steps};
    return true;
}

static int receive_socket(int channel, Failure *failure)
{
    SocketMessage message;
    message_init(&message);
    int listener = -1;
    bool has_come = recvmsg(channel, &message.header, MSG_CMSG_CLOEXEC) > 0;
    const struct cmsghdr *attachment = has_come ? CMSG_FIRSTHDR(&message.header) : NULL;
    if (attachment)
        memcpy(&listener, CMSG_DATA(attachment), sizeof listener);
    else
        failed(failure, "cannot make a user and network namespace: %s",
               message.error ? strerror(message.error) : "the child process died");
    return listener;
}

int start_in_private_network(Process *process, Launch launch, bool allows_unix_sockets,
                             Failure *failure)
{
    ChildSetup setup = {0};
    if (!compile_filter(&setup, allows_unix_sockets, failure))
        return -1;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        failed(failure, "cannot make a socket: %s", strerror(errno));
        return -1;
    }
    setup.channel = ends[1];
    snprintf(setup.user_map, sizeof setup.user_map, "%u %u 1", geteuid(), geteuid());
    snprintf(setup.group_map, sizeof setup.group_map, "%u %u 1", getegid(), getegid());
    launch.prepare = set_up_child;
    launch.context = &setup;
    bool has_started = process_start(process, &launch, failure);
    close(ends[1]);
    int listener = has_started ? receive_socket(ends[0], failure) : -1;
    close(ends[0]);
    if (listener < 0)
        process_kill(process);
    return listener;
}

/* A socket stays in the network where it was made. Only a process with one thread may go there. */
int connect_in_private_network(const Process *process, int port)
{
    char users[48], network[48];
    snprintf(users, sizeof users, "/proc/%d/ns/user", process->pid);
    snprintf(network, sizeof network, "/proc/%d/ns/net", process->pid);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;
    pid_t child = fork();
    if (child == 0) {
        bool has_joined = join_namespace(users) && join_namespace(network);
        send_socket(ends[1], has_joined ? socket(AF_INET, SOCK_STREAM, 0) : -1);
        _exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    if (child > 0)
        waitpid(child, NULL, 0);
    struct pollfd answer = {ends[0], POLLIN};
    int made = poll(&answer, 1, 0) > 0 ? receive_socket(ends[0], &(Failure){""}) : -1;
    close(ends[0]);
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
    if (made < 0 || connect(made, (struct sockaddr *)&address, sizeof address) == 0)
        return made;
    close(made);
    return -1;
}
