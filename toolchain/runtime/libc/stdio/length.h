/* The length modifiers that printf and scanf share. Here they differ only in the size they name. */
#ifndef LENGTH_H
#define LENGTH_H

/* The size that a length modifier names, given the letter and the size so far. 0 if it is none. */
static inline unsigned char apply_length(long letter, unsigned char size)
{
    switch (letter) {
    case 'h': return size == sizeof(short) ? sizeof(char) : sizeof(short);
    case 'l': return size == sizeof(long) ? sizeof(long long) : sizeof(long);
    case 'z':
    case 't': return sizeof(long);
    case 'j':
    case 'L': return sizeof(long long);
    default: return 0;
    }
}

/* Stores through a pointer to an integer of that size. No modifier, size 0, means int. */
static inline void store_integer(void *to, unsigned char size, unsigned long long value)
{
    if (size == sizeof(char))
        *(char *)to = value;
    else if (size == sizeof(long))
        *(long *)to = value;
    else if (size == sizeof(long long))
        *(long long *)to = value;
    else
        *(int *)to = value;
}

#endif
