/* A switch interpreter: a stack machine that runs Collatz sequences and greatest common divisors. */
#include "bench.h"

enum op {
    PUSH, LOAD, STORE, DUP, DROP, SWAP,
    ADD, SUB, MUL, MOD, AND, SHR, LESS, EQUAL,
    JUMP, JUMP_ZERO, CALL, RETURN, EMIT, STOP,
};
enum variable { N, STEPS, LIMIT };

struct machine {
    int32_t stack[64], variables[8];
    int returns[16];
};

static unsigned char code[256];
static int code_size;

static void emit(enum op op)
{
    code[code_size++] = op;
}

/* Returns where the operand is, so that a jump can be aimed later. */
static int emit_with(enum op op, int operand)
{
    emit(op);
    code[code_size] = operand;
    return code_size++;
}

static void increment(enum variable variable)
{
    emit_with(LOAD, variable), emit_with(PUSH, 1), emit(ADD), emit_with(STORE, variable);
}

static int assemble(void)
{
    int collatz = code_size; /* n -- , counting in STEPS */
    emit(DUP), emit_with(PUSH, 1), emit(EQUAL);
    int go_on = emit_with(JUMP_ZERO, 0);
    emit(DROP), emit(RETURN);
    code[go_on] = code_size;
    increment(STEPS);
    emit(DUP), emit_with(PUSH, 1), emit(AND);
    int even = emit_with(JUMP_ZERO, 0);
    emit_with(PUSH, 3), emit(MUL), emit_with(PUSH, 1), emit(ADD), emit_with(JUMP, collatz);
    code[even] = code_size;
    emit_with(PUSH, 1), emit(SHR), emit_with(JUMP, collatz);

    int gcd = code_size; /* a b -- divisor */
    emit(DUP);
    int found = emit_with(JUMP_ZERO, 0);
    emit(DUP), emit_with(STORE, 7), emit(MOD), emit_with(LOAD, 7), emit(SWAP), emit_with(JUMP, gcd);
    code[found] = code_size;
    emit(DROP), emit(RETURN);

    int start = code_size;
    emit_with(LOAD, N), emit_with(CALL, collatz);
    emit_with(LOAD, STEPS), emit_with(LOAD, N), emit_with(CALL, gcd), emit_with(LOAD, STEPS), emit(SUB), emit(EMIT);
    increment(N);
    emit_with(LOAD, LIMIT), emit_with(LOAD, N), emit(LESS), emit_with(JUMP_ZERO, start);
    emit(STOP);
    return start;
}

static void run(struct machine *machine, int pc)
{
    int32_t *top = machine->stack, held;
    int depth = 0;
    for (;;) {
        switch (code[pc++]) {
        case PUSH: *++top = code[pc++]; break;
        case LOAD: *++top = machine->variables[code[pc++]]; break;
        case STORE: machine->variables[code[pc++]] = *top--; break;
        case DUP: top[1] = top[0]; top++; break;
        case DROP: top--; break;
        case SWAP: held = top[0]; top[0] = top[-1]; top[-1] = held; break;
        case ADD: top--; top[0] += top[1]; break;
        case SUB: top--; top[0] -= top[1]; break;
        case MUL: top--; top[0] *= top[1]; break;
        case MOD: top--; top[0] %= top[1]; break;
        case AND: top--; top[0] &= top[1]; break;
        case SHR: top--; top[0] >>= top[1]; break;
        case LESS: top--; top[0] = top[0] < top[1]; break;
        case EQUAL: top--; top[0] = top[0] == top[1]; break;
        case JUMP: pc = code[pc]; break;
        case JUMP_ZERO: pc = *top-- ? pc + 1 : code[pc]; break;
        case CALL: machine->returns[depth++] = pc + 1; pc = code[pc]; break;
        case RETURN: pc = machine->returns[--depth]; break;
        case EMIT: check(*top--); break;
        case STOP: return;
        }
    }
}

int main(void)
{
    static struct machine machine;
    int start = assemble();
    for (int round = 0; round < ROUNDS(260); round++) {
        machine.variables[N] = 1 + random_below(4000);
        machine.variables[LIMIT] = machine.variables[N] + 200;
        run(&machine, start);
    }
    return report("bytecode");
}
