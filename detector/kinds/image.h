/* Interprets container image references. */
#ifndef SPECDRIFT_IMAGE_H
#define SPECDRIFT_IMAGE_H

#include "base/text.h"

/* Spells out the default registry and tag: nginx becomes docker.io/library/nginx:latest. */
const char *image_in_full(Pool *pool, const char *image);

typedef struct {
    const char *name;   /* The registry and the repository, spelt out. */
    const char *tag;    /* NULL only if there is a digest in its place. */
    const char *digest; /* NULL if there is none. */
} Image;

Image image_parse(Pool *pool, const char *image);
/* Gives the imagePullPolicy that the server chooses for this image when none is set. */
const char *image_pull_policy(Pool *pool, const char *image);

#endif
