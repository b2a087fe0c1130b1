/* Gives an operator the files that its pod would have. */
#include "sandbox/pod_setup.h"

#include "base/json.h"

#include <errno.h>
#include <sys/stat.h>

static const char HOSTS[] = "127.0.0.1 localhost\n"
                            "::1 ip6-localhost\n";

static Buffer filled_in(const char *bytes, size_t length, const PodFacts *facts)
{
    const char *const meanings[][2] = {{POD_NAMESPACE, facts->namespace},
                                       {POD_WATCHED_NAMESPACE, facts->watched_namespace},
                                       {POD_AUTHORITY, facts->certificates->authority},
                                       {POD_CERTIFICATE, facts->certificates->certificate},
                                       {POD_KEY, facts->certificates->key}};
    Buffer result = {0};
    for (size_t at = 0; at < length;) {
        size_t i = 0;
        while (i < COUNT_OF(meanings) && !starts_with(bytes + at, meanings[i][0]))
            i++;
        if (i < COUNT_OF(meanings)) {
            buffer_add_text(&result, meanings[i][1]);
            at += strlen(meanings[i][0]);
        } else {
            buffer_add(&result, bytes + at++, 1);
        }
    }
    return result;
}

char *pod_fill_in(const char *text, const PodFacts *facts)
{
    Buffer result = filled_in(text, strlen(text), facts);
    return buffer_take(&result);
}

/* A ConfigMap may hold a script, so every file can be executed. */
static bool write_file(const char *path, const json_t *content, const PodFacts *facts,
                       Failure *failure)
{
    Buffer bytes = filled_in(json_string_value(content), json_string_length(content), facts);
    FILE *file = fopen(path, "we");
    bool ok = file && fchmod(fileno(file), 0700) == 0 &&
              (!bytes.length || fwrite(bytes.bytes, bytes.length, 1, file) == 1);
    ok = file && fclose(file) == 0 && ok;
    buffer_free(&bytes);
    return ok || failed(failure, "cannot write %s: %s", path, strerror(errno));
}

bool pod_mount(const OperatorPod *pod, const PodFacts *facts, const char *folder, View *view,
               Failure *failure)
{
    json_t *files = json_pack("{ssssssss}", "/etc/hosts", HOSTS, POD_ACCOUNT_FOLDER "/token",
                              "sandbox", POD_ACCOUNT_FOLDER "/ca.crt", POD_AUTHORITY,
                              POD_ACCOUNT_FOLDER "/namespace", POD_NAMESPACE);
    json_object_update(files, pod->files);
    const json_t *each;
    EACH_ITEM (each, pod->folders)
        view_add_folder(view, json_string_value(each));
    bool ok = true;
    size_t count = 0;
    const char *path;
    json_object_foreach (files, path, each) {
        char *source = xprintf("%s/file-%s-%zu", folder, facts->watched_namespace, count++);
        ok = ok && write_file(source, each, facts, failure);
        view_add_file(view, path, source);
        free(source);
    }
    json_decref(files);
    return ok;
}
