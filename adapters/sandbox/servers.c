/* The sandbox's etcd and kube-apiserver, which no other user of the machine can use. */
#include "sandbox/internal.h"

#include "sandbox/sandbox.h"
#include "support/setup.h"

#include <arpa/inet.h>
#include <errno.h>
#include <unistd.h>

enum { START_SECONDS = 180, POLL_MICROSECONDS = 100000, LOG_BYTES = 700, TOKEN_BYTES = 16 };

/* Both are Go programs. They collect garbage less often, since processor time is what counts. */
static const char *const ENVIRONMENT[] = {"GOGC=400", "GOMEMLIMIT=1500MiB", NULL};

/*
 * An operator could have the API server call out for it, through a webhook or a proxy subresource.
 * This sends all such calls to one socket, which exists only to reach the operator's own webhooks.
 */
static const char NO_EGRESS[] =
    "apiVersion: apiserver.k8s.io/v1beta1\n"
    "kind: EgressSelectorConfiguration\n"
    "egressSelections:\n"
    "- name: cluster\n"
    "  connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: " EGRESS_SOCKET "}}}\n"
    "- name: controlplane\n"
    "  connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: " EGRESS_SOCKET "}}}\n";

char *random_token(void)
{
    unsigned char bytes[TOKEN_BYTES];
    if (getentropy(bytes, sizeof bytes) != 0)
        abort();
    Buffer token = {0};
    for (size_t i = 0; i < sizeof bytes; i++)
        buffer_printf(&token, "%02x", bytes[i]);
    return buffer_take(&token);
}

int listen_on_free_port(int *port, Failure *failure)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener >= 0 && bind(listener, (struct sockaddr *)&address, length) == 0 &&
        getsockname(listener, (struct sockaddr *)&address, &length) == 0 &&
        listen(listener, SOMAXCONN) == 0) {
        *port = ntohs(address.sin_port);
        return listener;
    }
    failed(failure, "cannot listen on 127.0.0.1: %s", strerror(errno));
    if (listener >= 0)
        close(listener);
    return -1;
}

/* Should another program take the port meanwhile, it lacks our certificate and gets no token. */
static bool find_free_port(int *port, Failure *failure)
{
    int listener = listen_on_free_port(port, failure);
    return listener >= 0 && close(listener) == 0;
}

static char *find_server(const char *name)
{
    const char *assets = getenv("KUBEBUILDER_ASSETS");
    char *from_setup = cache_path("servers/bin");
    char *folders =
        xprintf("%s:%s:%s", assets ? assets : "", from_setup ? from_setup : "", search_path());
    char *found = find_program(name, folders);
    char *path = found ? realpath(found, NULL) : NULL;
    free(found);
    free(folders);
    free(from_setup);
    return path;
}

bool servers_find(Servers *servers, Failure *failure)
{
    servers->etcd_program = find_server("etcd");
    servers->apiserver_program = find_server("kube-apiserver");
    if (servers->etcd_program && servers->apiserver_program)
        return true;
    return failed(failure, "%s is missing, and the sandbox needs it; " SETUP_ADVICE,
                  servers->apiserver_program ? "etcd" : "kube-apiserver");
}

/* etcd takes "client:0" as the name of a socket in its folder, which only this user can enter. */
static bool start_etcd(Servers *servers, const char *folder, Failure *failure)
{
    const char *arguments[] = {servers->etcd_program,
                               "--data-dir=etcd",
                               "--listen-client-urls=unix://client:0",
                               "--advertise-client-urls=unix://client:0",
                               "--listen-peer-urls=unix://peer:0",
                               "--initial-advertise-peer-urls=unix://peer:0",
                               "--initial-cluster=default=unix://peer:0",
                               "--heartbeat-interval=20",
                               "--election-timeout=100",
                               "--unsafe-no-fsync",
                               NULL};
    return process_start(&servers->etcd, &(Launch){arguments, ENVIRONMENT, folder}, failure);
}

static bool start_apiserver(Servers *servers, const char *folder, int port, const OperatorPod *pod,
                            Failure *failure)
{
    const char *authorization =
        pod && pod->rules ? "--authorization-mode=RBAC" : "--authorization-mode=AlwaysAllow";
    const char *webhooks =
        pod && json_array_size(pod->webhooks)
            ? NULL
            : "--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook";
    char port_flag[32];
    snprintf(port_flag, sizeof port_flag, "--secure-port=%d", port);
    const char *arguments[] = {
        servers->apiserver_program, port_flag, "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
        "--etcd-servers=unix://client:0", "--token-auth-file=tokens.csv", "--anonymous-auth=false",
        authorization, "--egress-selector-config-file=egress.yaml",
        /* It makes its own certificate there, and that key can sign tokens too. */
        "--cert-dir=.", "--service-account-key-file=apiserver.key",
        "--service-account-signing-key-file=apiserver.key",
        "--service-account-issuer=https://localhost", "--service-cluster-ip-range=10.96.0.0/16",
        /* These wait for controllers or storage classes that the sandbox lacks. */
        "--disable-admission-plugins=ServiceAccount,PersistentVolumeClaimResize",
        "--allow-privileged", "--enable-priority-and-fairness=false", "--watch-cache=false",
        webhooks, NULL};
    return process_start(&servers->apiserver, &(Launch){arguments, ENVIRONMENT, folder}, failure);
}

static bool check_process(const Process *process, const char *name, Failure *failure)
{
    char *ending = process_ending(process);
    if (!ending)
        return true;
    char *log = process_take_log(process, LOG_BYTES);
    failed(failure, "the sandbox's %s died: %s. Its log ends: %s", name, ending, log);
    free(log);
    free(ending);
    return false;
}

bool servers_check(const Servers *servers, Failure *failure)
{
    return check_process(&servers->etcd, "etcd", failure) &&
           (!servers->apiserver.pid ||
            check_process(&servers->apiserver, "kube-apiserver", failure));
}

static bool is_etcd_listening(const Servers *servers, const char *folder)
{
    (void)servers;
    char *socket = xprintf("%s/client:0", folder);
    bool is_there = access(socket, F_OK) == 0;
    free(socket);
    return is_there;
}

static bool is_apiserver_ready(const Servers *servers, const char *folder)
{
    (void)folder;
    ApiResponse response = api_send(servers->api, &(ApiRequest){"GET", "/readyz"});
    buffer_free(&response.body);
    return response.status == 200;
}

static bool await(const Servers *servers, bool (*condition)(const Servers *, const char *),
                  const char *folder, Failure *failure)
{
    for (double end = seconds_now() + START_SECONDS; !condition(servers, folder);) {
        if (*sandbox_stop_flag())
            return failed(failure, "interrupted");
        if (!servers_check(servers, failure))
            return false;
        if (seconds_now() > end)
            return failed(failure, "the sandbox's servers were not ready after %d s",
                          START_SECONDS);
        usleep(POLL_MICROSECONDS);
    }
    return true;
}

static bool write_settings(const PrivateFolder *folder, const char *token,
                           const char *operators_token, Failure *failure)
{
    char *account = xprintf("%s,sandbox,sandbox,system:masters\n%s," OPERATOR_USER ",operator\n",
                            token, operators_token);
    char *tokens = private_folder_write(folder, "tokens.csv", account, failure);
    char *egress = tokens ? private_folder_write(folder, "egress.yaml", NO_EGRESS, failure) : NULL;
    bool ok = egress != NULL;
    free(account);
    free(tokens);
    free(egress);
    return ok;
}

bool servers_start(Servers *servers, const PrivateFolder *folder, const OperatorPod *pod,
                   Failure *failure)
{
    char *token = random_token(), *operators_token = random_token();
    char *certificate = xprintf("%s/apiserver.crt", folder->path);
    int port = 0;
    bool ok = write_settings(folder, token, operators_token, failure) &&
              start_etcd(servers, folder->path, failure) &&
              await(servers, is_etcd_listening, folder->path, failure) &&
              find_free_port(&port, failure) &&
              start_apiserver(servers, folder->path, port, pod, failure);
    if (ok)
        servers->api = api_open(port, certificate, token);
    if (ok && pod)
        servers->operators_api = api_open_for_operator(port, certificate, token, operators_token);
    free(operators_token);
    free(token);
    free(certificate);
    return ok && await(servers, is_apiserver_ready, folder->path, failure);
}

void servers_stop(Servers *servers)
{
    api_close(servers->operators_api);
    api_close(servers->api);
    process_kill(&servers->apiserver);
    process_kill(&servers->etcd);
    free(servers->etcd_program);
    free(servers->apiserver_program);
    *servers = (Servers){0};
}
