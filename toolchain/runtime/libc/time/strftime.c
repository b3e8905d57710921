/* Dates as text. */
#include <stdio.h>
#include <time.h>
#include <wchar.h>

static const char *const day_names[] = {
    "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};
static const char *const month_names[] = {
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};

/* Room for the longest conversion, %c, whatever the date's fields hold. */
enum { FIELD_SIZE = 48 };

static int days_in_year(long year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 366 : 365;
}

/* An ISO 8601 week starts on Monday, and belongs to the year that holds its Thursday. */
static int iso_week(const struct tm *date, long *year)
{
    int thursday = date->tm_yday - (date->tm_wday + 6) % 7 + 3;
    *year = date->tm_year + 1900L;
    if (thursday < 0)
        thursday += days_in_year(--*year);
    else if (thursday >= days_in_year(*year))
        thursday -= days_in_year((*year)++);
    return thursday / 7 + 1;
}

/* The conversions that stand for other formats, or for fixed text. */
static const char *expansion_of(long conversion, const struct tm *date)
{
    switch (conversion) {
    case 'c': return "%a %b %e %T %Y";
    case 'D': case 'x': return "%m/%d/%y";
    case 'F': return "%Y-%m-%d";
    case 'h': return "%b";
    case 'n': return "\n";
    case 'p': return date->tm_hour < 12 ? "AM" : "PM";
    case 'r': return "%I:%M:%S %p";
    case 'R': return "%H:%M";
    case 't': return "\t";
    case 'T': case 'X': return "%H:%M:%S";
    case 'z': return "+0000";
    case 'Z': return "UTC";
    default: return NULL;
    }
}

static void convert(char *field, long conversion, const struct tm *date)
{
    const char *expansion = expansion_of(conversion, date);
    if (expansion) {
        strftime(field, FIELD_SIZE, expansion, date);
        return;
    }

    const char *day = (unsigned)date->tm_wday < 7 ? day_names[date->tm_wday] : "?";
    const char *month = (unsigned)date->tm_mon < 12 ? month_names[date->tm_mon] : "?";
    const char *style = "%02ld";
    long year = date->tm_year + 1900L, iso_year, number;
    int week = iso_week(date, &iso_year), since_monday = (date->tm_wday + 6) % 7;
    switch (conversion) {
    case 'a': sprintf(field, "%.3s", day); return;
    case 'A': sprintf(field, "%s", day); return;
    case 'b': sprintf(field, "%.3s", month); return;
    case 'B': sprintf(field, "%s", month); return;
    case 'C': number = year / 100; break;
    case 'd': number = date->tm_mday; break;
    case 'e': number = date->tm_mday, style = "%2ld"; break;
    case 'g': number = (iso_year % 100 + 100) % 100; break;
    case 'G': number = iso_year, style = "%ld"; break;
    case 'H': number = date->tm_hour; break;
    case 'I': number = (date->tm_hour + 11) % 12 + 1; break;
    case 'j': number = date->tm_yday + 1L, style = "%03ld"; break;
    case 'm': number = date->tm_mon + 1L; break;
    case 'M': number = date->tm_min; break;
    case 'S': number = date->tm_sec; break;
    case 'u': number = since_monday + 1, style = "%ld"; break;
    case 'U': number = (date->tm_yday + 7 - date->tm_wday) / 7; break;
    case 'V': number = week; break;
    case 'w': number = date->tm_wday, style = "%ld"; break;
    case 'W': number = (date->tm_yday + 7 - since_monday) / 7; break;
    case 'y': number = (year % 100 + 100) % 100; break;
    case 'Y': number = year, style = "%ld"; break;
    default: sprintf(field, conversion == '%' ? "%c" : "%%%c", (int)conversion); return;
    }
    sprintf(field, style, number);
}

/* The narrow and the wide function differ only in their type of character. E and O ask for a
 * locale's alternative forms, of which this one has none. */
#define DEFINE_STRFTIME(name, character)                                                      \
    size_t name(character *text, size_t size, const character *format, const struct tm *date) \
    {                                                                                         \
        size_t length = 0;                                                                    \
        for (; *format && length < size; format++) {                                          \
            if (*format != '%' || !format[1]) {                                               \
                text[length++] = *format;                                                     \
                continue;                                                                     \
            }                                                                                 \
            char field[FIELD_SIZE];                                                           \
            format += (format[1] == 'E' || format[1] == 'O') && format[2] ? 2 : 1;            \
            convert(field, *format, date);                                                    \
            for (const char *next = field; *next && length < size; next++)                    \
                text[length++] = *next;                                                       \
        }                                                                                     \
        if (length == size)                                                                   \
            return 0;                                                                         \
        text[length] = 0;                                                                     \
        return length;                                                                        \
    }

DEFINE_STRFTIME(strftime, char)
DEFINE_STRFTIME(wcsftime, wchar_t)

char *asctime(const struct tm *date)
{
    static char text[FIELD_SIZE];
    strftime(text, sizeof text, "%c\n", date);
    return text;
}

char *ctime(const time_t *moment)
{
    struct tm date;
    return asctime(localtime_r(moment, &date));
}
