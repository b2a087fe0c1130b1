/* Records the first fault that a reader finds. */
#include "manifest/fault.h"

#include <stdarg.h>

bool fault_at(Fault *fault, Position position, const char *format, ...)
{
    if (is_faulty(fault))
        return false;
    fault->position = position;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->cause, sizeof fault->cause, format, arguments);
    va_end(arguments);
    return false;
}
