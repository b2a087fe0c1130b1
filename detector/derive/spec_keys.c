/* Lists the keys that the loader allows in each section of a spec. */
#include "derive/spec_keys.h"

#include <stddef.h>

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

const SpecKeys spec_keys[SECTION_COUNT] = {
    [SECTION_SPEC] = {"spec",
                      KEYS("specdrift", "name", "description", "verified", "resource", "managers",
                           "params", "inputs", "releases", "skip", "refuse", "sensitive", "ignored",
                           "unchecked", "owns", "exhaustive", "let", "fragments", "objects",
                           "trustOperator", "version", "readyCondition", "revertAdvice", "operator",
                           "errorConditions")},
    [SECTION_RESOURCE] = {"resource", KEYS("group", "kind", "plural", "versions", "objectsIn")},
    [SECTION_OPERATOR] = {"operator", KEYS("name", "labels", "image", "watches", "params")},
    [SECTION_ERROR_CONDITION] = {"error condition", KEYS("type", "status", "if")},
    [SECTION_INPUT] = {"input", KEYS("apiVersion", "kind", "name", "namespace", "clusterScoped",
                                     "metadataOnly")},
    [SECTION_RELEASE] = {"release", KEYS("if", "name", "versions", "evidence")},
    [SECTION_SKIP_OR_REFUSE] = {"skip or refuse", KEYS("if", "reason")},
    [SECTION_IGNORED_OR_UNCHECKED] = {"ignored or unchecked",
                                      KEYS("path", "if", "reason", "intended")},
    [SECTION_INTENDED] = {"intended", KEYS("kind", "path")},
};
