/* Tells whether two addresses of a database or a broker lead to the same data. */
#include "kinds/stores.h"

static json_t *split(Pool *pool, const char *text, const char *separators)
{
    json_t *parts = new_array(pool);
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        append(pool, parts, new_bytes(pool, text, length));
        text += length;
    }
    return parts;
}

static bool have_common_item(const json_t *a, const json_t *b)
{
    const json_t *item;
    EACH_ITEM (item, a)
        if (has_text_item(b, json_string_value(item)))
            return true;
    return false;
}

/* As in "kafka:9092" or "SSL://kafka:9093". */
static bool is_server(const char *text)
{
    const char *slashes = strstr(text, "://");
    const char *host = slashes ? slashes + strlen("://") : text;
    const char *colon = strrchr(host, ':');
    return colon && colon > host && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")] &&
           !strpbrk(host, "/?;=@");
}

/* NULL if the text is not a list of servers. */
static const json_t *servers_in(Pool *pool, const char *text)
{
    const json_t *servers = split(pool, text, ", ");
    const json_t *server;
    EACH_ITEM (server, servers)
        if (!is_server(json_string_value(server)))
            return NULL;
    return servers;
}

/*
 * Every driver has its own options that select data, such as databaseName, currentSchema and
 * search_path. So an option counts as one of those unless its name has one of these words.
 */
static bool only_tunes_connection(Pool *pool, const char *option)
{
    static const char *const words[] = {
        "ssl",      "tls",     "encrypt",   "cert",    "truststore",  "keystore", "password",
        "timeout",  "retr",    "reconnect", "pool",    "keepalive",   "nodelay",  "cache",
        "prepare",  "batch",   "fetch",     "buffer",  "compress",    "charset",  "encoding",
        "timezone", "unicode", "loglevel",  "appname", "application",
    };
    char *name = copy_bytes(pool, option, strcspn(option, "="));
    for (char *at = name; *at; at++) {
        if (!is_name_character(*at) && !strchr(".-", *at))
            return false;
        *at = (char)(is_letter(*at) ? *at | 0x20 : *at);
    }
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strstr(name, words[i]))
            return true;
    return false;
}

/* The options that may select data, as the keys of a map, because their order means nothing. */
static json_t *selecting_options(Pool *pool, const char *query)
{
    json_t *selecting = new_object(pool);
    const json_t *options = split(pool, query, "?&;");
    const json_t *option;
    EACH_ITEM (option, options)
        if (!only_tunes_connection(pool, json_string_value(option)))
            put(pool, selecting, json_string_value(option), json_true());
    return selecting;
}

typedef struct {
    const json_t *hosts;
    const json_t *selection; /* All else that decides which data is reached. */
} StoreUrl;

/* The user is part of the selection, since many databases take the default schema from it. */
static StoreUrl parse_store_url(Pool *pool, const char *text)
{
    const char *slashes = strstr(text, "://");
    if (!slashes)
        return (StoreUrl){0};
    const char *start = slashes + strlen("://");
    const char *authority = copy_bytes(pool, start, strcspn(start, "/?;"));
    const char *path = start + strlen(authority);
    const char *query = path + strcspn(path, "?;");
    const char *at_sign = strrchr(authority, '@');
    json_t *selection = new_array(pool);
    append(pool, selection, new_bytes(pool, text, (size_t)(slashes - text)));
    append(pool, selection, new_bytes(pool, authority, at_sign ? strcspn(authority, ":@") : 0));
    append(pool, selection, new_bytes(pool, path, (size_t)(query - path)));
    append(pool, selection, selecting_options(pool, query));
    return (StoreUrl){split(pool, at_sign ? at_sign + 1 : authority, ","), selection};
}

bool is_same_store(Pool *pool, const char *a, const char *b)
{
    /* No real address is longer, and comparing lists takes quadratic time. */
    enum { LONGEST_ADDRESS = 8192 };
    if (!a || !b || strlen(a) > LONGEST_ADDRESS || strlen(b) > LONGEST_ADDRESS)
        return false;
    if (have_common_item(servers_in(pool, a), servers_in(pool, b)))
        return true;
    StoreUrl first = parse_store_url(pool, a);
    StoreUrl second = parse_store_url(pool, b);
    return have_common_item(first.hosts, second.hosts) &&
           same_json(first.selection, second.selection);
}
