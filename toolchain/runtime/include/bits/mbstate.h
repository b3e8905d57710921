/* How far a conversion between UTF-8 and wide characters has got. */
#ifndef _BITS_MBSTATE_H
#define _BITS_MBSTATE_H

typedef struct {
    unsigned long __value;   /* the bits gathered so far, or half of a surrogate pair */
    unsigned char __missing; /* bytes still to come */
    unsigned char __length;  /* bytes in the whole character */
} mbstate_t;

#endif
