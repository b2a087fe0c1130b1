/* Checks the kind, apiVersion and name of an object in a file, and explains common mistakes. */
#include "manifest/validate.h"

typedef struct {
    Position position;
    Fault *fault;
} Check;

static bool check_spelling(Check check, Outline parent, const char *key)
{
    if (outline_member(parent, key).span || !outline_has_key_in_any_case(parent, key))
        return true;
    return fault_at(check.fault, check.position,
                    "the key `%s` is written in the wrong case; keys are case-sensitive", key);
}

static bool check_optional_string(Check check, Outline parent, const char *key)
{
    char type = outline_type(outline_member(parent, key));
    if (type != '"' && type != 'n')
        return fault_at(check.fault, check.position, "`%s` must be a string; put it in quotes",
                        key);
    return check_spelling(check, parent, key);
}

static bool require(Check check, const char *value, const char *field)
{
    if (strstr(value, "{{"))
        return fault_at(check.fault, check.position, HELM_TEMPLATE);
    return *value || fault_at(check.fault, check.position, "the object has no %s", field);
}

static bool check_type(Check check, Outline root)
{
    char type = outline_type(root);
    if (type == '[')
        return fault_at(check.fault, check.position, BARE_ARRAY);
    return type == '{' ||
           fault_at(check.fault, check.position,
                    "expected an object with apiVersion, kind and metadata, not a "
                    "single value; is there a // comment, or a colon with no space after it?");
}

bool validate_object(Outline root, const RawObject *object, Fault *fault)
{
    Check check = {object->position, fault};
    if (json_scanner_excess(root.scanner))
        return fault_at(fault, check.position, "%s", json_scanner_excess(root.scanner));
    if (outline_type(outline_member(root, "items")) == '[')
        return fault_at(fault, check.position, "a List cannot be an item of another List");
    if (same_text(object->kind, "List") && !*object->name)
        return fault_at(fault, check.position, "the List has no array of items");
    Outline metadata = outline_member(root, "metadata");
    return check_type(check, root) && check_optional_string(check, root, "kind") &&
           require(check, object->kind, "kind") &&
           check_optional_string(check, root, "apiVersion") &&
           require(check, object->api_version, "apiVersion") &&
           check_spelling(check, root, "metadata") &&
           check_optional_string(check, metadata, "name") &&
           require(check, object->name, "metadata.name") &&
           check_optional_string(check, metadata, "namespace") &&
           check_spelling(check, root, "spec");
}

bool has_only_generate_name(Outline root, const RawObject *object)
{
    Outline metadata = outline_member(root, "metadata");
    if (*object->name || outline_has_key_in_any_case(metadata, "name"))
        return false;
    char *prefix = outline_string(outline_member(metadata, "generateName"));
    RawObject named = *object;
    named.name = prefix;
    bool is_valid = *prefix && validate_object(root, &named, &(Fault){0});
    free(prefix);
    return is_valid;
}

bool validate_list(Outline root, Position position, Fault *fault)
{
    /* kubectl writes a list's kind last, so a missing kind is the only sign of a truncated file. */
    if (outline_type(outline_member(root, "kind")) == '"')
        return true;
    return check_optional_string((Check){position, fault}, root, "kind") &&
           fault_at(fault, position, "the list has items but no kind; was it cut short?");
}
