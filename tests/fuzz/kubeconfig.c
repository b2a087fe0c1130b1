/* Fuzzes kubeconfigs, as far as the URL and headers. It reads no file and runs no plugin. */
#include "cluster/kubeconfig.h"
#include "cluster/encoding.h"
#include "cluster/endpoint.h"
#include "manifest/document.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require_single_lines(const struct curl_slist *headers)
{
    for (; headers; headers = headers->next)
        if (has_control_character(headers->data))
            abort();
}

static void follow_current_context(const json_t *config)
{
    Failure failure;
    RestConfig rest_config = {0};
    Endpoint endpoint = {0};
    if (rest_config_from_context(&rest_config, config, NULL, &failure)) {
        json_object_del(rest_config.cluster, "certificate-authority"); /* It names a file. */
        if (endpoint_open(&endpoint, &rest_config, &failure))
            require_single_lines(endpoint.headers);
    }
    endpoint_free(&endpoint);
    rest_config_free(&rest_config);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Failure failure;
    json_t *config = json_object();
    json_t *document = document_parse("config", (const char *)data, size, LAST_KEY_WINS, &failure);
    if (document && kubeconfig_merge(config, "folder/config", document, &failure))
        follow_current_context(config);
    json_decref(document);
    json_decref(config);
    return 0;
}
