/* Takes a container image reference apart into its registry, repository and tag. */
#include "kinds/image.h"

/* Finds the tag's colon, or gives NULL. A colon before the last slash belongs to a port. */
static const char *find_tag(const char *image)
{
    const char *tag = NULL;
    for (const char *c = image; *c && *c != '@'; c++)
        tag = *c == '/' ? NULL : *c == ':' ? c : tag;
    return tag;
}

/* Skips any registry: quay.io/team/app:1 gives team/app:1. */
static const char *repository_of(const char *image)
{
    size_t first = strcspn(image, "/");
    bool is_host =
        image[first] && (strcspn(image, ".:") < first || starts_with(image, "localhost/"));
    return is_host ? image + first + 1 : image;
}

const char *image_in_full(Pool *pool, const char *image)
{
    const char *repository = repository_of(image);
    bool on_hub = repository == image || starts_with(image, "docker.io/") ||
                  starts_with(image, "index.docker.io/");
    const char *prefix = !on_hub                   ? ""
                         : strchr(repository, '/') ? "docker.io/"
                                                   : "docker.io/library/";
    return format_text(pool, "%s%s%s", prefix, on_hub ? repository : image,
                       find_tag(image) || strchr(image, '@') ? "" : ":latest");
}

Image image_parse(Pool *pool, const char *image)
{
    image = image_in_full(pool, image);
    const char *tag = find_tag(image);
    size_t end = strcspn(image, "@");
    return (Image){copy_bytes(pool, image, tag ? (size_t)(tag - image) : end),
                   tag ? copy_bytes(pool, tag + 1, strcspn(tag + 1, "@")) : NULL,
                   image[end] ? image + end + 1 : NULL};
}

const char *image_pull_policy(Pool *pool, const char *image)
{
    const char *repository = repository_of(image);
    const char *tag = find_tag(image);
    size_t length = strcspn(repository, ":@");
    bool parses =
        length && strspn(repository, "abcdefghijklmnopqrstuvwxyz0123456789._-/") == length;
    bool is_latest =
        tag ? same_text(copy_bytes(pool, tag, strcspn(tag, "@")), ":latest") : !strchr(image, '@');
    return parses && is_latest ? "Always" : "IfNotPresent";
}
