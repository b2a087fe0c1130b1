/* Declares the file system that an isolated operator sees, and turns it into bubblewrap's mounts.
 */
#ifndef ADAPTERS_SANDBOX_VIEW_H
#define ADAPTERS_SANDBOX_VIEW_H

#include "sandbox/string_list.h"

typedef struct View View;

/*
 * It has its own /dev, /proc, /run and /tmp. The rest is the unpacked image in `root`, or with NULL
 * only what view_show() adds.
 */
View *view_new(const char *root);
void view_free(View *view);

/* Shows a file or folder of this machine, read-only, with the symbolic links that lead to it. */
void view_show(View *view, const char *path);
/* Covers a file or folder, whose path has no links. What is shown inside it stays visible. */
void view_hide(View *view, const char *path);
/* The same, but nothing inside it can be shown. */
void view_seal(View *view, const char *path);

/* Adds an empty folder that can be written, in place of whatever is there. */
void view_add_folder(View *view, const char *path);
/* Puts the file `source` of this machine there, read-only. */
void view_add_file(View *view, const char *path, const char *source);
/* The operator starts there. The folder is empty unless something shows it. */
void view_start_in(View *view, const char *path);

void view_write_arguments(const View *view, StringList *arguments);

/* Whether a path is this folder or lies inside it. */
bool is_within(const char *path, const char *folder);

#endif
