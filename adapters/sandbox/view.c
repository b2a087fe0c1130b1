/* Works out the mounts that give an isolated operator its file system. */
#include "sandbox/view.h"

#include <dirent.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

/* Of two entries with one path, the type that comes later here wins. */
typedef enum {
    EMPTY,
    LINK,
    SHOWN,
    HIDDEN,
    SEALED,
    FOLDER,
    FILE_,
    DEVICES,
    PROCESSES
} ViewEntryType;

typedef struct {
    char *path; /* It has no links, and the root is "". */
    ViewEntryType type;
    char *source; /* The target of a link, or the file to mount. */
} ViewEntry;

struct View {
    char *root; /* "" for this machine's own. */
    char *start;
    ViewEntry *entries; /* In the order of their paths, so a folder comes before what it holds. */
    size_t count;
};

bool is_within(const char *path, const char *folder)
{
    size_t length = same_text(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

static bool is_ours(ViewEntryType type)
{
    return type >= FOLDER;
}

static void add_entry(View *view, const char *path, ViewEntryType type, const char *source)
{
    size_t at = 0;
    while (at < view->count && strcmp(view->entries[at].path, path) < 0)
        at++;
    if (at == view->count || !same_text(view->entries[at].path, path)) {
        APPEND(view->entries, view->count)->path = NULL;
        memmove(view->entries + at + 1, view->entries + at,
                (view->count - 1 - at) * sizeof(ViewEntry));
        view->entries[at] = (ViewEntry){xstrdup(path)};
    }
    ViewEntry *entry = &view->entries[at];
    if (type >= entry->type) {
        free(entry->source);
        *entry = (ViewEntry){entry->path, type, source ? xstrdup(source) : NULL};
    }
}

/* The innermost mount that a path lies in, or NULL. A sealed folder counts wherever it is. */
static const ViewEntry *mount_around(const View *view, const char *path)
{
    const ViewEntry *found = NULL;
    for (const ViewEntry *entry = view->entries; entry != view->entries + view->count; entry++)
        if (entry->type >= SHOWN && is_within(path, entry->path) && !same_text(path, entry->path) &&
            !(found && found->type == SEALED))
            found = entry;
    return found;
}

/* ---- Following links ---- */

static bool read_link(const View *view, const char *path, char target[PATH_MAX])
{
    char *outside = xprintf("%s%s", view->root, path);
    ssize_t length = readlink(outside, target, PATH_MAX - 1);
    free(outside);
    target[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static bool is_in_our_folder(const View *view, const char *path)
{
    const ViewEntry *mount = mount_around(view, path);
    return mount && is_ours(mount->type);
}

static void leave_folder(View *view, Buffer *path)
{
    if (!path->length)
        return;
    add_entry(view, path->bytes, EMPTY, NULL);
    path->length = (size_t)(strrchr(path->bytes, '/') - path->bytes);
    path->bytes[path->length] = '\0';
}

/*
 * Like realpath(), but it stays inside the root, takes a path that does not exist, and adds each
 * link on the way to the view. `is_inside` says that it is a path as the operator sees it.
 */
static char *resolve(View *view, const char *path, bool is_inside)
{
    Buffer done = {0};
    char *rest = xstrdup(path), target[PATH_MAX];
    for (size_t at = 0, links = 0; rest[at += strspn(rest + at, "/")];) {
        size_t length = strcspn(rest + at, "/"), before = done.length;
        const char *name = rest + at;
        at += length;
        if (length <= 2 && strspn(name, ".") == length) {
            if (length == 2)
                leave_folder(view, &done);
            continue;
        }
        buffer_printf(&done, "/%.*s", (int)length, name);
        if ((is_inside && is_in_our_folder(view, done.bytes)) ||
            !read_link(view, done.bytes, target) || links++ >= MOST_LINKS)
            continue;
        add_entry(view, done.bytes, LINK, target);
        done.length = *target == '/' ? 0 : before;
        done.bytes[done.length] = '\0';
        char *longer = xprintf("%s/%s", target, rest + at);
        free(rest);
        rest = longer;
        at = 0;
    }
    free(rest);
    return buffer_take(&done);
}

/* ---- Building ---- */

View *view_new(const char *root)
{
    View *view = xcalloc(1, sizeof *view);
    *view = (View){xstrdup(root ? root : ""), xstrdup("/")};
    if (root)
        add_entry(view, "", SHOWN, NULL);
    add_entry(view, "/dev", DEVICES, NULL);
    add_entry(view, "/proc", PROCESSES, NULL);
    add_entry(view, "/run", FOLDER, NULL);
    add_entry(view, "/tmp", FOLDER, NULL);
    return view;
}

void view_free(View *view)
{
    for (size_t i = 0; i < view->count; i++) {
        free(view->entries[i].path);
        free(view->entries[i].source);
    }
    free(view->entries);
    free(view->root);
    free(view->start);
    free(view);
}

/* What is shown is the user's, and any other entry is ours. */
static void add_resolved(View *view, const char *path, ViewEntryType type, const char *source)
{
    char *resolved = resolve(view, path, type != SHOWN);
    if (*resolved)
        add_entry(view, resolved, type, source);
    free(resolved);
}

void view_show(View *view, const char *path)
{
    add_resolved(view, path, SHOWN, NULL);
}

void view_hide(View *view, const char *path)
{
    add_entry(view, path, HIDDEN, NULL);
}

void view_seal(View *view, const char *path)
{
    add_entry(view, path, SEALED, NULL);
}

void view_add_folder(View *view, const char *path)
{
    add_resolved(view, path, FOLDER, NULL);
}

void view_add_file(View *view, const char *path, const char *source)
{
    add_resolved(view, path, FILE_, source);
}

void view_start_in(View *view, const char *path)
{
    free(view->start);
    view->start = xstrdup(path);
    add_resolved(view, path, EMPTY, NULL);
}

/* ---- Bubblewrap's arguments ---- */

static bool holds_ours(const View *view, const char *path, bool *is_replaced)
{
    bool holds = false;
    for (const ViewEntry *entry = view->entries; entry != view->entries + view->count; entry++) {
        *is_replaced |= (is_ours(entry->type) || entry->type == HIDDEN || entry->type == SEALED) &&
                        same_text(entry->path, path);
        holds |= is_ours(entry->type) && is_within(entry->path, path);
    }
    return holds;
}

/* Nothing can be made in a read-only mount. So a folder that gets more is mounted entry by entry.
 */
static void write_shown(const View *view, const char *path, StringList *arguments)
{
    bool is_replaced = false, is_split = holds_ours(view, path, &is_replaced);
    if (is_replaced)
        return;
    char *outside = xprintf("%s%s", view->root, path), target[PATH_MAX];
    DIR *names = NULL;
    if (*path && read_link(view, path, target))
        STRINGS_ADD(arguments, "--symlink", target, path);
    else if (is_split)
        names = opendir(outside);
    else
        STRINGS_ADD(arguments, "--ro-bind-try", outside, path);
    for (const struct dirent *name; names && (name = readdir(names));) {
        char *inner = xprintf("%s/%s", path, name->d_name);
        if (!same_text(name->d_name, ".") && !same_text(name->d_name, ".."))
            write_shown(view, inner, arguments);
        free(inner);
    }
    if (names)
        closedir(names);
    free(outside);
}

static void write_cover(const View *view, const char *path, StringList *arguments)
{
    struct stat facts;
    char *outside = xprintf("%s%s", view->root, path);
    bool exists = stat(outside, &facts) == 0;
    free(outside);
    if (!exists)
        return;
    if (S_ISDIR(facts.st_mode))
        STRINGS_ADD(arguments, "--tmpfs", path);
    else
        STRINGS_ADD(arguments, "--ro-bind", "/dev/null", path);
}

static void write_entry(const View *view, const ViewEntry *entry, StringList *arguments)
{
    const ViewEntry *around = mount_around(view, entry->path);
    bool is_visible = around && around->type == SHOWN;
    bool is_sealed = around && around->type == SEALED;
    if (entry->type == FILE_)
        STRINGS_ADD(arguments, "--ro-bind", entry->source, entry->path);
    else if (is_ours(entry->type))
        STRINGS_ADD(arguments,
                    entry->type == FOLDER    ? "--tmpfs"
                    : entry->type == DEVICES ? "--dev"
                                             : "--proc",
                    entry->path);
    else if (entry->type >= HIDDEN && is_visible)
        write_cover(view, entry->path, arguments);
    else if (is_visible)
        return;
    else if (entry->type == SHOWN && !is_sealed)
        write_shown(view, entry->path, arguments);
    else if (entry->type == LINK)
        STRINGS_ADD(arguments, "--symlink", entry->source, entry->path);
    else if (entry->type == EMPTY || same_text(entry->path, view->start))
        STRINGS_ADD(arguments, "--dir", entry->path);
}

void view_write_arguments(const View *view, StringList *arguments)
{
    for (size_t i = 0; i < view->count; i++)
        write_entry(view, &view->entries[i], arguments);
    STRINGS_ADD(arguments, "--chdir", view->start);
}
