/* Reads triples of `input`, and writes the `output` that EXPRESSION makes of each. */
#include <math.h>
#include <stdio.h>

int main(void)
{
    input operands[3];
    while (fread(operands, sizeof operands, 1, stdin) == 1) {
        input a = operands[0], b = operands[1], c = operands[2];
        output result = EXPRESSION;
        (void)a, (void)b, (void)c;
        fwrite(&result, sizeof result, 1, stdout);
    }
    return 0;
}
