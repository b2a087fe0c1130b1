/*
 * Parses JSON objects that have much in common, as a fleet's do. The probes, ports and owner
 * references that have been seen before are cut from the text, and their trees are shared.
 */
#ifndef ADAPTERS_JSON_MEMO_H
#define ADAPTERS_JSON_MEMO_H

#include "support/support.h"

/* It belongs to one thread, and has a fixed size. */
typedef struct JsonMemo JsonMemo;

JsonMemo *json_memo_new(void);
void json_memo_free(JsonMemo *memo);

/*
 * Gives what json_text_parse() gives when the last key wins. Only the result and its own members
 * may be changed, since what lies deeper may be shared. With a NULL memo nothing is.
 */
json_t *json_memo_parse(JsonMemo *memo, const char *text, size_t length, const char **cause);

#endif
