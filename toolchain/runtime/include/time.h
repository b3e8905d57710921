/* Emulated time. It follows the machine's cycles, never the host's clock. */
#ifndef _TIME_H
#define _TIME_H

#include <bits/size.h>

typedef long time_t, clock_t;

#define CLOCKS_PER_SEC 1000L
#define TIME_UTC 1

struct timespec {
    time_t tv_sec;
    long tv_nsec;
};

struct tm {
    int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
};

clock_t clock(void);
time_t time(time_t *), mktime(struct tm *);
int timespec_get(struct timespec *, int base);
double difftime(time_t end, time_t start);
struct tm *gmtime(const time_t *), *gmtime_r(const time_t *, struct tm *);
struct tm *localtime(const time_t *), *localtime_r(const time_t *, struct tm *);
char *asctime(const struct tm *), *ctime(const time_t *);
size_t strftime(char *, size_t, const char *format, const struct tm *);

#endif
