/* Memory on the stack, freed when the calling function returns. */
#ifndef _ALLOCA_H
#define _ALLOCA_H

#include <bits/size.h>

#define alloca(size) __builtin_alloca(size)

#endif
