/* Reads dates and times. */
#include "base/times.h"

#include "base/text.h"

/* Whether the text starts with the layout, where 0 is any digit: "12:30" follows "00:00". */
static bool follows_layout(const char *text, const char *layout)
{
    for (; *layout; text++, layout++)
        if (*layout == '0' ? !is_digit(*text) : *text != *layout)
            return false;
    return true;
}

static int64_t two_digits(const char *text)
{
    return (text[0] - '0') * 10 + (text[1] - '0');
}

static int64_t year_of(const char *text)
{
    return two_digits(text) * 100 + two_digits(text + 2);
}

static int64_t days_since_1970(int64_t year, int64_t month, int64_t day)
{
    /* In a year that starts in March, the leap day comes last. */
    year -= month <= 2;
    int64_t day_of_year = (153 * ((month + 9) % 12) + 2) / 5 + day - 1;
    return year * 365 + year / 4 - year / 100 + year / 400 + day_of_year - 719468;
}

bool parse_time(const char *text, int64_t *seconds)
{
    static const char layout[] = "0000-00-00T00:00:00";
    if (!follows_layout(text, layout))
        return false;
    int64_t days = days_since_1970(year_of(text), two_digits(text + 5), two_digits(text + 8));
    *seconds = ((days * 24 + two_digits(text + 11)) * 60 + two_digits(text + 14)) * 60 +
               two_digits(text + 17);
    const char *zone = text + strlen(layout);
    if (*zone == '.')
        zone += 1 + strspn(zone + 1, "0123456789");
    if (!follows_layout(zone, "+00:00") && !follows_layout(zone, "-00:00"))
        return same_text(zone, "Z");
    int64_t offset = (two_digits(zone + 1) * 60 + two_digits(zone + 4)) * 60;
    *seconds += *zone == '+' ? -offset : offset;
    return true;
}

bool parse_date(const char *text, int64_t *seconds)
{
    static const char layout[] = "0000-00-00";
    if (!follows_layout(text, layout) || text[strlen(layout)])
        return false;
    int64_t year = year_of(text), month = two_digits(text + 5), day = two_digits(text + 8);
    int64_t days = days_since_1970(year, month, day);
    int64_t next_month = days_since_1970(year + (month == 12), month % 12 + 1, 1);
    *seconds = days * SECONDS_PER_DAY;
    return month >= 1 && month <= 12 && day >= 1 && days < next_month;
}
