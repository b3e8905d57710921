/* Type names that portable POSIX programs expect. */
#ifndef _SYS_TYPES_H
#define _SYS_TYPES_H

#include <bits/size.h>

typedef long ssize_t, off_t, time_t, clock_t;

#endif
