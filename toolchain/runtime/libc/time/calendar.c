/* Between seconds since 1970 and the Gregorian calendar. Local time is UTC. */
#include <errno.h>
#include <time.h>

#define SECONDS_A_DAY 86400L

static long divide_down(long n, long divisor)
{
    return n / divisor - (n % divisor < 0);
}

static long leap_days_through(long year)
{
    return divide_down(year, 4) - divide_down(year, 100) + divide_down(year, 400);
}

/* Days from the start of 1970 to the start of a month, where January is 0. */
static long days_until(long year, int month)
{
    static const int before_month[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
    long leap_days = leap_days_through(month < 2 ? year - 1 : year) - leap_days_through(1969);
    return (year - 1970) * 365 + leap_days + before_month[month];
}

struct tm *gmtime_r(const time_t *moment, struct tm *date)
{
    long days = divide_down(*moment, SECONDS_A_DAY);
    unsigned long seconds = (unsigned long)*moment - (unsigned long)days * SECONDS_A_DAY;
    long year = 1971 + days / 365;
    while (days_until(year, 0) > days)
        year--;
    int month = 11;
    while (days_until(year, month) > days)
        month--;

    long since_sunday = days + 4; /* 1970 began on a Thursday */
    *date = (struct tm){
        .tm_sec = seconds % 60,
        .tm_min = seconds / 60 % 60,
        .tm_hour = seconds / 3600,
        .tm_mday = days - days_until(year, month) + 1,
        .tm_mon = month,
        .tm_year = year - 1900,
        .tm_wday = since_sunday - 7 * divide_down(since_sunday, 7),
        .tm_yday = days - days_until(year, 0),
    };
    return date;
}

struct tm *gmtime(const time_t *moment)
{
    static struct tm date;
    return gmtime_r(moment, &date);
}

struct tm *localtime_r(const time_t *moment, struct tm *date) { return gmtime_r(moment, date); }
struct tm *localtime(const time_t *moment) { return gmtime(moment); }

time_t mktime(struct tm *date)
{
    long extra_years = divide_down(date->tm_mon, 12);
    long days = days_until(1900L + date->tm_year + extra_years, date->tm_mon - 12 * extra_years);
    long long seconds = (days + date->tm_mday - 1) * (long long)SECONDS_A_DAY;
    seconds += date->tm_hour * 3600L + date->tm_min * 60L + date->tm_sec;
    time_t moment = seconds;
    if (moment != seconds) {
        errno = EOVERFLOW;
        return -1;
    }
    gmtime_r(&moment, date);
    return moment;
}
