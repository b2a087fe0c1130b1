/* Parses URLs with libcurl's parser. */
#include "cluster/url.h"

#include <curl/curl.h>

static char *url_part(CURLU *parsed, CURLUPart which, unsigned flags)
{
    char *part = NULL;
    curl_url_get(parsed, which, &part, flags);
    char *copy = xstrdup(part ? part : "");
    curl_free(part);
    return copy;
}

static char *joined_parts(CURLU *parsed, CURLUPart first, CURLUPart second, const char *suffix)
{
    char *left = url_part(parsed, first, 0);
    char *right = url_part(parsed, second, 0);
    char *joined =
        xprintf("%s%s%s%s", left, *right ? ":" : "", right, *left || *right ? suffix : "");
    free(left);
    free(right);
    return joined;
}

bool url_parse(Url *url, const char *text, Failure *failure)
{
    char *whole = xprintf("%s%s", strstr(text, "://") ? "" : "http://", text);
    CURLU *parsed = curl_url();
    CURLUcode code = curl_url_set(parsed, CURLUPART_URL, whole, CURLU_NON_SUPPORT_SCHEME);
    *url = (Url){
        .scheme = url_part(parsed, CURLUPART_SCHEME, 0),
        .userinfo = joined_parts(parsed, CURLUPART_USER, CURLUPART_PASSWORD, "@"),
        .host = url_part(parsed, CURLUPART_HOST, 0),
        .port = url_part(parsed, CURLUPART_PORT, CURLU_DEFAULT_PORT),
        .authority = joined_parts(parsed, CURLUPART_HOST, CURLUPART_PORT, ""),
        .path = url_part(parsed, CURLUPART_PATH, 0),
    };
    curl_url_cleanup(parsed);
    free(whole);
    for (size_t end = strlen(url->path); end && url->path[end - 1] == '/'; end--)
        url->path[end - 1] = '\0';
    return (code == CURLUE_OK && *url->host) || failed(failure, "it is not a valid URL");
}

void url_free(Url *url)
{
    free(url->scheme);
    free(url->userinfo);
    free(url->host);
    free(url->port);
    free(url->authority);
    free(url->path);
}
