/* Ends the run with a report, which the host reads and puts into words. */
#include <vc3.h>

#include "shadow.h"

volatile struct report {
    uint32_t kind;
    const char *text; /* each {} in it stands for one of the values */
    const void *start;
    size_t size;
    const void *bad, *base;
    int64_t values[2];
} __check_report;

INLINE _Noreturn void stop(int kind)
{
    __check_report.kind = kind;
    for (;;)
        VC3_SYSTEM_ABORT = 1;
}

void __check_stop(int kind, const void *start, size_t size, const void *bad, const void *base)
{
    __check_report.start = start;
    __check_report.size = size;
    __check_report.bad = bad;
    __check_report.base = base;
    stop(kind);
}

/* An access has left the object at `base`. */
_Noreturn void __check_stray(const void *start, size_t size, const void *base, int kind)
{
    __check_stop(kind, start, size, start, base);
}

_Noreturn void __check_fail_wide(const char *text, int64_t first, int64_t second)
{
    __check_report.text = text;
    __check_report.values[0] = first;
    __check_report.values[1] = second;
    stop(REPORT_TEXT);
}

_Noreturn void __check_fail(const char *text, int32_t first, int32_t second)
{
    __check_fail_wide(text, first, second);
}
