/* Tests reading Kubernetes objects from YAML and JSON, and the messages for bad input. */
#include "manifest/manifest.h"

#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define YAML(name) "apiVersion: v1\nkind: Pod\nmetadata:\n  name: " name "\n"
#define JSON(name) "{\"apiVersion\":\"v1\",\"kind\":\"Pod\",\"metadata\":{\"name\":\"" name "\"}}"
#define FLOW(name) "{apiVersion: v1, kind: Pod, metadata: {name: " name "}}"

typedef struct {
    Buffer objects; /* "apiVersion kind name@line;" for each. */
    Buffer complaints;
} Log;

static bool log_object(const RawObject *object, void *context, Failure *failure)
{
    Log *log = context;
    buffer_printf(&log->objects, "%s %s %s@%d;", object->api_version, object->kind, object->name,
                  object->position.line);
    return !same_text(object->name, "refused") || failed(failure, "not wanted");
}

static void log_complaint(const char *message, void *context)
{
    buffer_printf(&((Log *)context)->complaints, "%s\n", message);
}

/* An empty `complaint` stands for none. Frees the log. */
static void assert_logged(Log *log, bool read, const char *objects, const char *complaint)
{
    char *complaints = buffer_take(&log->complaints);
    char *found = buffer_take(&log->objects);
    if (*complaint ? !strstr(complaints, complaint) : *complaints != '\0')
        fail_msg("expected \"%s\" in: %s", complaint, complaints);
    assert_null(strstr(complaints, "hunter2"));
    assert_string_equal(found, objects);
    assert_int_equal(read, !*complaint);
    free(complaints);
    free(found);
}

static void assert_bytes(const char *bytes, size_t length, const char *objects,
                         const char *complaint)
{
    Log log = {0};
    bool read =
        manifest_read_bytes("f", bytes, length, &(ManifestReader){log_object, log_complaint, &log});
    assert_logged(&log, read, objects, complaint);
}

static void assert_text(const char *text, const char *objects, const char *complaint)
{
    assert_bytes(text, strlen(text), objects, complaint);
}

static void assert_path(const char *path, const char *objects, const char *complaint)
{
    Log log = {0};
    bool read = manifest_read(path, &(ManifestReader){log_object, log_complaint, &log});
    assert_logged(&log, read, objects, complaint);
}

static void documents_are_read_as_people_save_them(void **state)
{
    (void)state;
    assert_text("---\n# Source: a\n---\n" YAML("a") "--- # b\n\xEF\xBB\xBF" YAML("b") "---\nnull",
                "v1 Pod a@4;v1 Pod b@9;", "");
    assert_text("\xEF\xBB\xBF---\r\nkind: A\r\napiVersion: v1\r\nmetadata: {name: a}\r\n---\r\n",
                "v1 A a@2;", "");
    assert_text("\xEF\xBB\xBF" JSON("a") JSON("b") "\n" JSON("c"),
                "v1 Pod a@1;v1 Pod b@1;v1 Pod c@2;", "");
}

static void utf16_is_read_in_either_order(void **state)
{
    (void)state;
    static const uint16_t *const texts[] = {u"\uFEFF" YAML("\u00E9\U0001F600"),
                                            u"\uFEFF" JSON("\u00E9\U0001F600")};
    for (size_t i = 0; i < 4; i++) {
        Buffer bytes = {0};
        for (const uint16_t *unit = texts[i / 2]; *unit; unit++) {
            unsigned char pair[2];
            pair[i % 2] = *unit >> 8;
            pair[1 - i % 2] = *unit & 0xFF;
            buffer_add(&bytes, (const char *)pair, 2);
        }
        assert_bytes(bytes.bytes, bytes.length, "v1 Pod \xC3\xA9\xF0\x9F\x98\x80@1;", "");
        assert_bytes(bytes.bytes + 2, bytes.length - 2, "", "UTF-16 with no byte order mark");
        buffer_free(&bytes);
    }
}

static void a_leading_brace_may_be_yaml(void **state)
{
    (void)state;
    assert_text(FLOW("a"), "v1 Pod a@1;", "");
    assert_text(JSON("a") "\n---\n" JSON("b") "\n---\n" YAML("c"),
                "v1 Pod a@1;v1 Pod b@3;v1 Pod c@5;", "");
    assert_text("{\"kind\":\"List\",\"items\":[\n" JSON("a") ",\n" FLOW("b") ",\n]}",
                "v1 Pod a@2;v1 Pod b@3;", "");
}

static void lists_give_their_items(void **state)
{
    (void)state;
    assert_text("apiVersion: v1\nitems:\n- " FLOW("a") "\n- " FLOW("b") "\nkind: List\n",
                "v1 Pod a@3;v1 Pod b@4;", "");
    assert_text("items:\n- metadata: {name: a}\nkind: JobList\napiVersion: batch/v1\n",
                "batch/v1 Job a@2;", "");
    assert_text("all: &all [" FLOW("a") "]\nitems: *all\nkind: List\n", "v1 Pod a@1;", "");
    assert_text("kind: List\nitems:\n- &a " FLOW("a") "\n- {<<: *a, kind: Job}\n",
                "v1 Pod a@3;v1 Job a@4;", "");
    assert_text("kind: List\nitems:\n- {kind: List, items: []}\n- " FLOW("a"), "v1 Pod a@4;",
                "f:3: a List cannot");
    assert_text("apiVersion: v1\nitems:\n- " FLOW("a"), "v1 Pod a@3;", "cut short");
    assert_text("kind: List\nitems: []\nitems: []\n", "", "f:3: the list has items twice");
}

static void near_misses_are_explained(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {YAML("a") "spec:\n\tkey: hunter2\n", "f:6: a tab"},
        {"apiVersion: v1\nKind: Pod\n", "f:1: the key `kind` is written in the wrong case"},
        {YAML("a") "Spec: {}\n", "`spec` is written in the wrong case"},
        {"apiVersion: v1\n", "f:1: the object has no kind"},
        {"kind: Pod\n", "f:1: the object has no apiVersion"},
        {YAML(""), "f:1: the object has no metadata.name"},
        {YAML("a") "  namespace: 123\n", "`namespace` must be a string"},
        {YAML("{{ .Release.Name }}"), "f:4: a map is used as a key; this looks like a raw Helm"},
        {YAML("a-{{ .Release.Name }}"), "raw Helm template"},
        {"{{- if .Values.on }}\n" YAML("a"), "f:1: this looks like a raw Helm"},
        {YAML("a") "data:\n  key: \"hunter2", "f:6: the text ends in the middle"},
        {"{\n\"data\": \"hunter2", "f:2: the text ends in the middle"},
        {"{\"a\": \"x\" \"hunter2\"}", "f:1: did not find expected ','"},
        {YAML("a") "  key: hunter2: x\n", "f:5: unexpected colon"},
        {"[" JSON("a") "]", "f:1: expected an object, not an array"},
        {"```yaml\n" YAML("a"), "f:1: a Markdown code fence"},
        {"kind:\xC2\xA0Pod\napiVersion: v1\n", "no-break space"},
        {YAML("@hunter2"), "f:4: a value cannot start with this character"},
        {"hunter2\n", "f:1: expected an object with"},
        {"# nothing\n", "f:1: there is no Kubernetes object"},
        {"", "f:1: there is no Kubernetes object"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_text(cases[i][0], "", cases[i][1]);
}

static void a_bad_object_does_not_lose_the_others(void **state)
{
    (void)state;
    assert_text(YAML("a") "---\na: [\n\tb: '\n---\n" YAML("b"), "v1 Pod a@1;v1 Pod b@9;", "f:");
    assert_text("kind: List\nitems:\n- {a: .inf}\n- " FLOW("a"), "v1 Pod a@4;", "f:3: Kubernetes");
    assert_text("{}\n" JSON("a"), "v1 Pod a@2;", "f:1: the object has no kind");
    assert_text(JSON("refused") JSON("a"), "v1 Pod refused@1;", "f:1: not wanted");
}

static void assert_over_limit(const char *head, const char *repeated, size_t count,
                              const char *complaint)
{
    Buffer text = {0};
    buffer_add_text(&text, head);
    for (size_t i = 0; i < count; i++)
        buffer_add_text(&text, repeated);
    assert_text(text.bytes, "", complaint);
    buffer_free(&text);
}

static void limits_are_stated(void **state)
{
    (void)state;
    const char *line = "################################################################\n";
    assert_over_limit("a: ", "[", 100000, "limit of 200 levels");
    assert_over_limit("{\"a\":", "[", 300, "limit of 200 levels");
    assert_over_limit("{\"a\":", "[", 100000, "limit of 200 levels");
    assert_over_limit("", line, 140000, "limit of 8 MiB");
    assert_over_limit("{\"a\":\"", "0123456789", 900000, "limit of 8 MiB");
    assert_over_limit("a:\n", "- 1\n", 400001, "limit of 400000 values");
    assert_over_limit("", "{}", 200, "limit of 100 faults");
    assert_over_limit("", "%TAG ! a\r", 200, "limit of 100 %TAG");
    assert_over_limit("", "{\"kind\":\"List\",\"items\":[]}", 100001, "limit of 100000 documents");
    assert_over_limit("a: &a [1,1,1,1,1,1,1,1,1,1]\nb: &b [*a,*a,*a,*a,*a,*a,*a,*a,*a,*a]\nc:\n",
                      "- *b\n", 1000, "aliases expand");
}

static void characters_survive_the_edges_of_reads(void **state)
{
    (void)state;
    Buffer name = {0};
    for (int i = 0; i < 20000; i++)
        buffer_add_text(&name, "\xE2\x82\xAC\xF0\x9F\x98\x80");
    char *text = xprintf(JSON("%s"), name.bytes);
    char *expected = xprintf("v1 Pod %s@1;", name.bytes);
    assert_text(text, expected, "");
    free(expected);
    free(text);
    buffer_free(&name);
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static int enter_new_folder(void **state)
{
    char *path = xstrdup("/tmp/specdrift-test-XXXXXX");
    *state = path;
    return !mkdtemp(path) || chdir(path) != 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

static int remove_folder(void **state)
{
    int result = nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return result;
}

static void a_folder_is_read_in_the_order_of_names(void **state)
{
    (void)state;
    assert_path(".", "", "no Kubernetes object");
    assert_int_equal(mkdir("b", 0700), 0);
    assert_int_equal(symlink("..", "b/loop"), 0);
    write_file("c.json", JSON("c"));
    write_file("b/b.yml", YAML("b"));
    write_file("a.yaml", YAML("a"));
    write_file("empty.yaml", "# nothing\n");
    write_file("kustomization.yaml", "resources: []\n");
    write_file(".hidden.yaml", "[");
    write_file("notes.txt", "[");
    assert_path(".", "v1 Pod a@1;v1 Pod b@1;v1 Pod c@1;", "");
    assert_path("empty.yaml", "", "empty.yaml:1: there is no Kubernetes object");
    assert_path("absent.yaml", "", "absent.yaml: cannot read it");
    assert_int_equal(symlink("absent", "b/a.yaml"), 0);
    assert_path(".", "v1 Pod a@1;v1 Pod b@1;v1 Pod c@1;", "./b/a.yaml: cannot read it");
}

static void standard_input_may_turn_out_to_be_yaml(void **state)
{
    (void)state;
    write_file("input", JSON("a") "\n---\n" YAML("b"));
    assert_non_null(freopen("input", "r", stdin));
    assert_path("-", "v1 Pod a@1;v1 Pod b@3;", "");
}

static void loading_gives_all_objects_or_the_first_complaint(void **state)
{
    (void)state;
    Failure failure;
    write_file("good.yaml", "kind: JobList\napiVersion: batch/v1\nitems: [metadata: {name: a}]");
    json_t *objects = manifest_load("good.yaml", &failure);
    assert_int_equal(json_array_size(objects), 1);
    assert_string_equal(text_at(json_array_get(objects, 0), "kind"), "Job");
    json_decref(objects);
    write_file("bad.yaml", "kind: A\n---\napiVersion: v1\n---\n" YAML("a"));
    assert_null(manifest_load("bad.yaml", &failure));
    assert_string_equal(failure.message, "bad.yaml:1: the object has no apiVersion");
}

#define IN_NEW_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_new_folder, remove_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(documents_are_read_as_people_save_them),
        cmocka_unit_test(utf16_is_read_in_either_order),
        cmocka_unit_test(a_leading_brace_may_be_yaml),
        cmocka_unit_test(lists_give_their_items),
        cmocka_unit_test(near_misses_are_explained),
        cmocka_unit_test(a_bad_object_does_not_lose_the_others),
        cmocka_unit_test(limits_are_stated),
        cmocka_unit_test(characters_survive_the_edges_of_reads),
        IN_NEW_FOLDER(a_folder_is_read_in_the_order_of_names),
        IN_NEW_FOLDER(standard_input_may_turn_out_to_be_yaml),
        IN_NEW_FOLDER(loading_gives_all_objects_or_the_first_complaint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
