#include "manifest/delivery.h"

#include "manifest/near_miss.h"

/* These end input that goes on and on without an object. */
enum { MAX_WAITING_SIZE = 64 * MIB, MAX_FRUITLESS_VALUES = 100000, MAX_RECENT_COMPLAINTS = 100 };

#define TOO_MUCH_WAITING                                                                           \
    "more than the limit of 64 MiB of items have no kind; put the list's kind before its items"
#define TOO_LONG_FRUITLESS                                                                         \
    "more than the limit of 100000 documents or items in a row gave no object"
#define TOO_MANY_COMPLAINTS "reached the limit of 100 faults in a row; the rest was not read"

/* In the buffer of waiting items, each text follows one of these. */
typedef struct {
    Position position;
    size_t length;
} WaitingItem;

static bool is_from_server(const Delivery *delivery)
{
    return !*delivery->file && !delivery->reader.complain;
}

static void describe(const Delivery *delivery, Position position, const char *cause,
                     Failure *failure)
{
    if (is_from_server(delivery))
        failed(failure, "cannot read the server's JSON: %s", cause);
    else
        failed(failure, "%s:%d: %s", delivery->file, position.line, cause);
}

void delivery_stop(Delivery *delivery, Position position, const char *cause)
{
    if (!delivery->stopped)
        describe(delivery, position, cause, &delivery->failure);
    delivery->stopped = true;
}

void delivery_complain(Delivery *delivery, const Fault *fault)
{
    if (delivery->stopped || !delivery->reader.complain) {
        delivery_stop(delivery, fault->position, fault->cause);
        return;
    }
    Failure failure;
    describe(delivery, fault->position, fault->cause, &failure);
    delivery->reader.complain(failure.message, delivery->reader.context);
    delivery->complaints++;
    if (++delivery->recent_complaints == MAX_RECENT_COMPLAINTS)
        delivery_stop(delivery, fault->position, TOO_MANY_COMPLAINTS);
}

static void count_fruitless_value(Delivery *delivery, Position position)
{
    if (++delivery->fruitless_values > MAX_FRUITLESS_VALUES)
        delivery_stop(delivery, position, TOO_LONG_FRUITLESS);
}

/* What a server sends is not checked: a bad item fails alone, when somebody parses it. */
static void hand_over(Delivery *delivery, const JsonScanner *scanner, const RawObject *object)
{
    if (delivery->stopped || ++delivery->outcomes <= delivery->outcomes_to_skip)
        return;
    Fault fault = {0};
    if (!is_from_server(delivery) && !near_miss_check_object(outline_of(scanner), object, &fault)) {
        delivery_complain(delivery, &fault);
        return;
    }
    delivery->objects++;
    delivery->latest = object->position;
    delivery->fruitless_values = delivery->recent_complaints = 0;
    if (!delivery->reader.handle(object, delivery->reader.context, &delivery->failure))
        delivery->stopped = delivery->refused = true;
}

static const char *first_given(const char *own, const char *lent, const char *fallback)
{
    if (*own)
        return own;
    if (lent && *lent)
        return lent;
    return fallback ? fallback : "";
}

static Identity identify(const Delivery *delivery, const JsonScanner *scanner, Position position)
{
    Identity identity = identity_read(scanner);
    RawObject *object = &identity.object;
    object->api_version =
        first_given(object->api_version, delivery->lent_api_version, delivery->default_api_version);
    object->kind = first_given(object->kind, delivery->lent_kind, delivery->default_kind);
    object->file = delivery->file;
    object->position = position;
    return identity;
}

static void deliver(Delivery *delivery, const JsonScanner *scanner, Position position)
{
    Identity identity = identify(delivery, scanner, position);
    hand_over(delivery, scanner, &identity.object);
    identity_free(&identity);
}

static void make_wait(Delivery *delivery, const RawObject *object)
{
    WaitingItem item = {object->position, object->length};
    buffer_add(&delivery->waiting, (const char *)&item, sizeof item);
    buffer_add(&delivery->waiting, object->text, object->length);
    if (delivery->waiting.length > MAX_WAITING_SIZE)
        delivery_stop(delivery, object->position, TOO_MUCH_WAITING);
    count_fruitless_value(delivery, object->position);
}

void delivery_add_item(Delivery *delivery, const JsonScanner *item, Position position)
{
    Identity identity = identify(delivery, item, position);
    const RawObject *object = &identity.object;
    if (*object->name && (!*object->kind || !*object->api_version))
        make_wait(delivery, object);
    else
        hand_over(delivery, item, object);
    identity_free(&identity);
}

static void deliver_waiting(Delivery *delivery)
{
    JsonScanner scanner = {0};
    WaitingItem item;
    for (size_t at = 0; at < delivery->waiting.length; at += sizeof item + item.length) {
        memcpy(&item, delivery->waiting.bytes + at, sizeof item);
        json_scanner_read(&scanner, delivery->waiting.bytes + at + sizeof item, item.length);
        deliver(delivery, &scanner, item.position);
    }
    json_scanner_free(&scanner);
}

/* Where "List" starts, if the kind ends with it. */
static char *list_suffix(char *kind)
{
    size_t length = strlen(kind);
    return length >= 4 && equal(kind + length - 4, "List") ? kind + length - 4 : NULL;
}

static void forget_lent_type(Delivery *delivery)
{
    free(delivery->lent_api_version);
    free(delivery->lent_kind);
    delivery->lent_api_version = delivery->lent_kind = NULL;
}

void delivery_begin_list(Delivery *delivery, const JsonScanner *head)
{
    Outline list = outline_of(head);
    json_decref(delivery->list_metadata);
    delivery->list_metadata = outline_parse(outline_member(list, "metadata"));
    forget_lent_type(delivery);
    delivery->lent_kind = outline_string(outline_member(list, "kind"));
    char *suffix = list_suffix(delivery->lent_kind);
    if (suffix)
        *suffix = '\0';
    /* The "v1" of a plain List says nothing about its items. */
    if (*delivery->lent_kind)
        delivery->lent_api_version = outline_string(outline_member(list, "apiVersion"));
}

static void end_list(Delivery *delivery, const JsonScanner *list, Position position)
{
    delivery_begin_list(delivery, list);
    deliver_waiting(delivery);
    Fault fault = {0};
    if (!is_from_server(delivery) && !near_miss_check_list(outline_of(list), position, &fault))
        delivery_complain(delivery, &fault);
}

static bool is_list(Outline document)
{
    Outline items = outline_member(document, "items");
    if (outline_type(items) == '[')
        return true;
    /* Go writes an empty list's items as null. */
    return items.span && outline_type(items) == 'n' &&
           !outline_member(outline_member(document, "metadata"), "name").span;
}

void delivery_add_document(Delivery *delivery, const JsonScanner *document, Position position)
{
    Outline root = outline_of(document);
    count_fruitless_value(delivery, position);
    if (is_list(root))
        end_list(delivery, document, position);
    else if (outline_type(root) != 'n')
        deliver(delivery, document, position);
    delivery_drop_document(delivery);
}

void delivery_drop_document(Delivery *delivery)
{
    forget_lent_type(delivery);
    buffer_free(&delivery->waiting);
    delivery->outcomes = delivery->outcomes_to_skip = 0;
}

void delivery_repeat_document(Delivery *delivery)
{
    size_t outcomes = delivery->outcomes;
    delivery_drop_document(delivery);
    delivery->outcomes_to_skip = outcomes;
}

void delivery_free(Delivery *delivery)
{
    delivery_drop_document(delivery);
    json_decref(delivery->list_metadata);
}
