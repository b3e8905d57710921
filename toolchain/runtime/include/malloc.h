/* Where older programs look for malloc. */
#include <stdlib.h>
