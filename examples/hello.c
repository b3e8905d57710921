#include <stdio.h>

int main(void) {
    printf("Hello from a machine whose int has %zu bytes.\n", sizeof(int));
    return 0;
}
