/* Container image references. */
#ifndef SPECDRIFT_IMAGE_H
#define SPECDRIFT_IMAGE_H

#include "base/text.h"

/* With the default registry and tag spelt out: nginx is docker.io/library/nginx:latest. */
const char *image_in_full(Pool *pool, const char *image);
/* The imagePullPolicy that the server chooses for it. */
const char *image_pull_policy(Pool *pool, const char *image);

#endif
