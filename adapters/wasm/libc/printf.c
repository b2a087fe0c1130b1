/* Formats text. A conversion that is not known here ends the call with an error. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    char *buffer;
    size_t size;
    size_t length; /* It goes on counting when the buffer is full. */
    const char *format;
    va_list arguments;
} Printer;

typedef struct {
    char padding;
    int width;
    int precision; /* Negative if there is none. */
    bool is_64_bits;
    char letter;
} Conversion;

static size_t room(const Printer *printer)
{
    return printer->length < printer->size ? printer->size - printer->length : 0;
}

static void add(Printer *printer, const char *bytes, size_t length)
{
    if (room(printer))
        memcpy(printer->buffer + printer->length, bytes,
               length < room(printer) ? length : room(printer));
    printer->length += length;
}

static void pad(Printer *printer, char padding, int count)
{
    for (; count > 0; count--)
        add(printer, &padding, 1);
}

static bool accept(Printer *printer, char c)
{
    bool found = *printer->format == c;
    printer->format += found;
    return found;
}

static int read_count(Printer *printer)
{
    if (accept(printer, '*'))
        return va_arg(printer->arguments, int);
    int count = 0;
    while (*printer->format >= '0' && *printer->format <= '9')
        count = count * 10 + *printer->format++ - '0';
    return count;
}

static Conversion read_conversion(Printer *printer)
{
    Conversion conversion = {.padding = accept(printer, '0') ? '0' : ' '};
    conversion.width = read_count(printer);
    conversion.precision = accept(printer, '.') ? read_count(printer) : -1;
    /* A long and a size_t are as wide as an int here. */
    if (accept(printer, 'l') || accept(printer, 'z'))
        conversion.is_64_bits = accept(printer, 'l');
    conversion.letter = *printer->format++;
    return conversion;
}

static void add_digits(Printer *printer, Conversion conversion, uint64_t number, bool negative)
{
    const char *alphabet = conversion.letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    unsigned base = conversion.letter == 'x' || conversion.letter == 'X' ? 16 : 10;
    char digits[20];
    size_t count = 0;
    do
        digits[sizeof digits - ++count] = alphabet[number % base];
    while (number /= base);
    int spare = conversion.width - (int)count - negative;
    pad(printer, ' ', conversion.padding == ' ' ? spare : 0);
    add(printer, "-", negative);
    pad(printer, '0', conversion.padding == '0' ? spare : 0);
    add(printer, digits + sizeof digits - count, count);
}

static void add_integer(Printer *printer, Conversion conversion)
{
    uint64_t bits = conversion.is_64_bits ? va_arg(printer->arguments, uint64_t)
                                          : va_arg(printer->arguments, uint32_t);
    int64_t number = conversion.is_64_bits ? (int64_t)bits : (int32_t)bits;
    bool negative = conversion.letter == 'd' && number < 0;
    add_digits(printer, conversion, negative ? -(uint64_t)number : bits, negative);
}

static void add_string(Printer *printer, Conversion conversion)
{
    const char *text = va_arg(printer->arguments, const char *);
    text = text ? text : "(null)";
    size_t length =
        conversion.precision < 0 ? strlen(text) : strnlen(text, (size_t)conversion.precision);
    pad(printer, ' ', conversion.width - (int)length);
    add(printer, text, length);
}

static void add_real(Printer *printer, Conversion conversion)
{
    printer->length +=
        host_print_real(room(printer) ? printer->buffer + printer->length : NULL, room(printer),
                        va_arg(printer->arguments, double), conversion.letter,
                        conversion.precision < 0 ? 6 : conversion.precision);
}

static void add_conversion(Printer *printer, Conversion conversion)
{
    if (conversion.letter == 's')
        add_string(printer, conversion);
    else if (strchr("duxX", conversion.letter))
        add_integer(printer, conversion);
    else if (strchr("efg", conversion.letter))
        add_real(printer, conversion);
    else if (conversion.letter == 'c')
        pad(printer, (char)va_arg(printer->arguments, int), 1);
    else if (conversion.letter == '%')
        add(printer, "%", 1);
    else
        host_abandon("a printf conversion is missing from adapters/wasm");
}

int vsnprintf(char *buffer, size_t size, const char *format, va_list arguments)
{
    Printer printer = {.buffer = buffer, .size = size, .format = format};
    va_copy(printer.arguments, arguments);
    while (*printer.format) {
        const char *plain = printer.format;
        while (*printer.format && *printer.format != '%')
            printer.format++;
        add(&printer, plain, (size_t)(printer.format - plain));
        if (accept(&printer, '%'))
            add_conversion(&printer, read_conversion(&printer));
    }
    va_end(printer.arguments);
    if (size)
        buffer[printer.length < size ? printer.length : size - 1] = '\0';
    return (int)printer.length;
}

int snprintf(char *buffer, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(buffer, size, format, arguments);
    va_end(arguments);
    return length;
}
