/* Moves a new child process into a network of its own, with a way in for its parent. */
#include "sandbox/network.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <net/if.h>
#include <sched.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
#define OUR_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define OUR_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

/* All is worked out before the fork, since the child of a threaded program may not allocate. */
typedef struct {
    int channel;
    char user_map[32];
    char group_map[32];
    bool allows_unix_sockets;
} Setup;

/* What the child sends back: an errno, or 0 with the listening socket attached. */
typedef struct {
    int error;
    struct iovec part;
    _Alignas(struct cmsghdr) char attachment[CMSG_SPACE(sizeof(int))];
    struct msghdr header;
} Message;

static void message_init(Message *message)
{
    *message = (Message){.part = {&message->error, sizeof message->error}};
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

static bool enter_namespaces(const Setup *setup)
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

#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define DENY BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES)
#define IF_EQUAL(value, then) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1), then
#define UNLESS_EQUAL(value, then) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 1, 0), then

/*
 * A network namespace does not hide the Unix sockets among the caller's files, such as Docker's or
 * an SSH agent's, and a read-only mount does not stop a connection to them. So the process may make
 * only the kinds of socket that the namespace confines, and pairs that are already connected.
 */
static bool restrict_sockets(bool allows_unix_sockets)
{
#ifdef OUR_ARCHITECTURE
    enum { X32_CALLS = 0x40000000, SOCKET_TYPE_BITS = 0xf };
    struct sock_filter steps[] = {
        LOAD(arch),
        UNLESS_EQUAL(OUR_ARCHITECTURE, DENY),
        LOAD(nr),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, X32_CALLS, 0, 1),
        DENY,
        IF_EQUAL(SYS_io_uring_setup, DENY),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socketpair, 0, 7), /* Or skip this block. */
        LOAD(args[1]),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, SOCKET_TYPE_BITS),
        IF_EQUAL(SOCK_STREAM, ALLOW),
        IF_EQUAL(SOCK_SEQPACKET, ALLOW),
        DENY,

        UNLESS_EQUAL(SYS_socket, ALLOW),
        LOAD(args[0]),
        IF_EQUAL(AF_INET, ALLOW),
        IF_EQUAL(AF_INET6, ALLOW),
        IF_EQUAL(AF_NETLINK, ALLOW),
        IF_EQUAL(allows_unix_sockets ? AF_UNIX : AF_INET, ALLOW),
        DENY,
    };
    struct sock_fprog filter = {LENGTH_OF(steps), steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
#else
    errno = ENOSYS;
    return allows_unix_sockets;
#endif
}

static void set_up_child(const void *context)
{
    const Setup *setup = context;
    Message message;
    message_init(&message);
    int listener = enter_namespaces(setup) ? listen_on_loopback() : -1;
    if (listener >= 0 && restrict_sockets(setup->allows_unix_sockets)) {
        struct cmsghdr *attachment = CMSG_FIRSTHDR(&message.header);
        *attachment = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof listener),
                                       .cmsg_level = SOL_SOCKET,
                                       .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(attachment), &listener, sizeof listener);
    } else {
        message.error = errno;
        message.header.msg_controllen = 0;
    }
    if (sendmsg(setup->channel, &message.header, 0) < 0 || message.error)
        _exit(EXIT_FAILURE);
}

/* ---- In the parent ---- */

static int receive_listener(int channel, Failure *failure)
{
    Message message;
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
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        failed(failure, "cannot make a socket: %s", strerror(errno));
        return -1;
    }
    Setup setup = {.channel = ends[1], .allows_unix_sockets = allows_unix_sockets};
    snprintf(setup.user_map, sizeof setup.user_map, "%u %u 1", geteuid(), geteuid());
    snprintf(setup.group_map, sizeof setup.group_map, "%u %u 1", getegid(), getegid());
    launch.prepare = set_up_child;
    launch.context = &setup;
    bool has_started = process_start(process, &launch, failure);
    close(ends[1]);
    int listener = has_started ? receive_listener(ends[0], failure) : -1;
    close(ends[0]);
    if (listener < 0)
        process_kill(process);
    return listener;
}
