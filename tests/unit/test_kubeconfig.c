/* Merging kubeconfigs, choosing a context and a proxy, and their encodings. */
#include "cluster/encoding.h"
#include "cluster/kubeconfig.h"
#include "cluster/proxy.h"
#include "cluster/rest_config.h"
#include "manifest/document.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define CONTEXT "current-context: c\ncontexts: [{name: c, context: {cluster: k, user: u}}]\n"
#define CLUSTER(fields) "clusters: [{name: k, cluster: {server: 'https://h', " fields "}}]\n"
#define USER(fields) "users: [{name: u, user: {" fields "}}]\n"
#define WITH_USER(fields) CONTEXT CLUSTER("") USER(fields)
#define PLUGIN(version) "command: p, apiVersion: client.authentication.k8s.io/" version

static bool merge_text(json_t *config, const char *path, const char *text, Failure *failure)
{
    json_t *document = document_parse(path, text, strlen(text), LAST_KEY_WINS, failure);
    bool ok = document && kubeconfig_merge(config, path, document, failure);
    json_decref(document);
    return ok;
}

static void the_first_file_to_name_an_entry_wins_whole(void **state)
{
    (void)state;
    Failure failure;
    json_t *config = json_object();
    assert_true(merge_text(config, "empty", "# nothing\n", &failure));
    assert_true(merge_text(config, "a", "current-context: ''\n" USER("token: first"), &failure));
    assert_true(merge_text(config, "b", WITH_USER("token: second, as: bob, odd: 1"), &failure));
    assert_true(merge_text(config, "c", "current-context: later\nusers: null", &failure));

    RestConfig rest_config = {0};
    assert_true(rest_config_from_context(&rest_config, config, NULL, &failure));
    assert_string_equal(rest_config.context, "c");
    assert_string_equal(rest_config.namespace, "default");
    assert_string_equal(text_at(rest_config.user, "token"), "first");
    assert_null(dig(rest_config.user, "as"));
    rest_config_free(&rest_config);
    json_decref(config);
}

static void paths_start_at_the_file_that_names_them(void **state)
{
    (void)state;
    Failure failure;
    json_t *config = json_object();
    assert_true(
        merge_text(config, "/etc/k/config",
                   "users:\n"
                   "- {name: a, user: {tokenFile: ~/t, client-key: /k, exec: {command: p}}}\n"
                   "- {name: b, user: {exec: {command: bin/p}}}\n",
                   &failure));
    assert_string_equal(text_at(config, "users.a.tokenFile"), "/etc/k/~/t");
    assert_string_equal(text_at(config, "users.a.client-key"), "/k");
    assert_string_equal(text_at(config, "users.a.exec.command"), "p");
    assert_string_equal(text_at(config, "users.b.exec.command"), "/etc/k/bin/p");
    json_decref(config);
}

static void mistakes_are_named_and_secrets_are_not(void **state)
{
    static const char *const cases[][2] = {
        {"[hunter2]", "not a kubeconfig"},
        {"kind: Pod", "not a kubeconfig"},
        {"users: {u: hunter2}", "users must be a list"},
        {"users: [{name: u}, {name: u}]", "two users are named \"u\""},
        {"{\"users\": [{\"user\": {\"token\": \"hunter2", "file:1:"},
        {CLUSTER(""), "no current-context"},
        {"current-context: x", "no context named \"x\""},
        {CONTEXT, "no cluster named \"k\""},
        {CONTEXT CLUSTER(""), "no user named \"u\""},
        {CONTEXT USER("") CLUSTER("insecure-skip-tls-verify: 'true'"), "must be true or false"},
        {CONTEXT USER("") CLUSTER("insecure-skip-tls-verify: true, certificate-authority: f"),
         "both a certificate authority and"},
        {CONTEXT USER("") CLUSTER("certificate-authority: f, certificate-authority-data: d"),
         "both certificate-authority and"},
        {WITH_USER("token: [hunter2]"), "users[0]: user.token must be text"},
        {WITH_USER("as: \"bob\\0x\""), "user.as must be text"},
        {WITH_USER("as: bob, as-groups: g"), "as-groups must be a list"},
        {WITH_USER("as-groups: [g]"), "need a user"},
        {WITH_USER("token: hunter2, username: u"), "both a token and basic"},
        {WITH_USER("client-certificate: f"), "no client-key"},
        {WITH_USER("auth-provider: {name: gcp}"), "use an exec plugin"},
        {WITH_USER("exec: {" PLUGIN("v1") "}"), "interactiveMode"},
        {WITH_USER("exec: {" PLUGIN("v1alpha1") "}"), "exec.apiVersion"},
        {WITH_USER("exec: {" PLUGIN("v1beta1") ", env: [{value: hunter2}]}"), "exec.env"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Failure failure;
        RestConfig rest_config = {0};
        json_t *config = json_object();
        assert_false(merge_text(config, "file", cases[i][0], &failure) &&
                     rest_config_from_context(&rest_config, config, NULL, &failure));
        if (!strstr(failure.message, cases[i][1]) || strstr(failure.message, "hunter2"))
            fail_msg("wanted \"%s\", got \"%s\"", cases[i][1], failure.message);
        rest_config_free(&rest_config);
        json_decref(config);
    }
}

static void assert_proxy(const char *server, const char *configured, const char *expected)
{
    Failure failure;
    Url url;
    assert_true(url_parse(&url, server, &failure));
    char *proxy = proxy_choose(&url, configured, &failure);
    if (!same_text(proxy ? proxy : failure.message, expected))
        fail_msg("%s: wanted \"%s\", got \"%s\"", server, expected,
                 proxy ? proxy : failure.message);
    free(proxy);
    url_free(&url);
}

static void proxies_are_chosen_as_in_go(void **state)
{
    static const char *const direct[] = {
        "https://localhost:1", "https://127.1.2.3", "https://[::1]:1",   "https://a.test",
        "https://x.A.test",    "https://x.b.test",  "https://x.c.test",  "https://d.test:8443",
        "https://10.127.0.1",  "https://[fd00::5]", "https://192.0.2.1", "http://plain.test"};
    static const char *const proxied[] = {
        "https://xa.test",    "https://b.test",    "https://c.test",    "https://d.test",
        "https://10.128.0.1", "https://[fe00::5]", "https://192.0.2.10"};
    (void)state;
    clearenv();
    setenv("https_proxy", "proxy.test:3128", 1);
    setenv("ALL_PROXY", "ignored.test", 1);
    setenv("NO_PROXY", "a.test, .b.test,*.c.test,d.test:8443,10.0.0.0/9,fd00::/8,192.0.2.1,,:", 1);
    for (size_t i = 0; i < COUNT_OF(direct); i++)
        assert_proxy(direct[i], "", "");
    for (size_t i = 0; i < COUNT_OF(proxied); i++)
        assert_proxy(proxied[i], "", "http://proxy.test:3128");
    assert_proxy("https://a.test", "socks5://u:p@s.test:1", "socks5h://u:p@s.test:1");
    assert_proxy("https://a.test", "http://s.test", "http://s.test:80");
    assert_proxy("https://a.test", "http://u:hunter2@[", "proxy-url: it is not a valid URL");
}

static void base64_goes_both_ways(void **state)
{
    static const char *const pairs[][2] = {
        {"a", "YQ=="}, {"ab", "YWI="}, {"abc", "YWJj"}, {"\xff\xfe?a", "//4/YQ=="}};
    static const char *const malformed[] = {"YQ", "Y===", "YQ==YQ==", "YW Jj"};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        Buffer encoded = {0};
        buffer_add_base64(&encoded, pairs[i][0]);
        assert_string_equal(encoded.bytes, pairs[i][1]);
        buffer_add_text(&encoded, "\r\n");
        char *decoded = base64_decoded(encoded.bytes);
        assert_string_equal(decoded, pairs[i][0]);
        free(decoded);
        buffer_free(&encoded);
    }
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        assert_null(base64_decoded(malformed[i]));
}

static void timestamps_take_any_offset(void **state)
{
    static const char *const same[] = {"2001-09-09T01:46:40Z", "2001-09-09T07:16:40.123+05:30",
                                       "2001-09-08T17:46:40-08:00"};
    (void)state;
    time_t moment;
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        assert_true(timestamp_parse(same[i], &moment));
        assert_int_equal(moment, 1000000000);
    }
    assert_false(timestamp_parse("2001-09-09T01:46:40", &moment));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_file_to_name_an_entry_wins_whole),
        cmocka_unit_test(paths_start_at_the_file_that_names_them),
        cmocka_unit_test(mistakes_are_named_and_secrets_are_not),
        cmocka_unit_test(proxies_are_chosen_as_in_go),
        cmocka_unit_test(base64_goes_both_ways),
        cmocka_unit_test(timestamps_take_any_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
