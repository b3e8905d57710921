/* Prints without end. */
#include <stdio.h>

int main(void)
{
    for (long line = 0;; line++) {
        printf("line %ld of many", line);
        putchar('\n');
    }
}
