/* Where older programs look for memcpy. */
#include <string.h>
