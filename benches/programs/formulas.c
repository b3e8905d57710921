/* A small compiler's work: scans and parses formulas into trees, and evaluates them through function pointers. */
#include <string.h>

#include "bench.h"

struct node {
    uint32_t (*evaluate)(const struct node *);
    const struct node *left, *right;
    uint32_t value;
};

static const char *const names[] = {"x", "y", "speed", "time", "level", "lives"};
static uint32_t variables[6];
static char source[2000], *end;
static const char *cursor;
static struct node nodes[600];
static int node_count;

#define LEFT node->left->evaluate(node->left)
#define RIGHT node->right->evaluate(node->right)

static uint32_t constant(const struct node *node) { return node->value; }
static uint32_t variable(const struct node *node) { return variables[node->value]; }
static uint32_t sum(const struct node *node) { return LEFT + RIGHT; }
static uint32_t difference(const struct node *node) { return LEFT - RIGHT; }
static uint32_t product(const struct node *node) { return LEFT * RIGHT; }
static uint32_t either(const struct node *node) { return LEFT | RIGHT; }
static uint32_t less(const struct node *node) { return LEFT < RIGHT; }

static const struct operator {
    char symbol;
    int precedence;
    uint32_t (*evaluate)(const struct node *);
} operators[] = {{'|', 1, either}, {'<', 2, less}, {'+', 3, sum}, {'-', 3, difference}, {'*', 4, product}};

static void write_formula(int depth)
{
    if (depth > 0 && random_below(8) != 0) {
        int bracketed = random_below(2);
        *end++ = bracketed ? '(' : ' ';
        write_formula(depth - 1);
        *end++ = "+-*+-*|<"[random_below(8)];
        write_formula(depth - 1);
        *end++ = bracketed ? ')' : ' ';
    } else if (random_below(2)) {
        for (const char *c = names[random_below(6)]; *c; c++)
            *end++ = *c;
    } else {
        for (int digits = 1 + random_below(4); digits > 0; digits--)
            *end++ = '0' + random_below(10);
    }
    *end = '\0';
}

static char peek(void)
{
    while (*cursor == ' ')
        cursor++;
    return *cursor;
}

static const struct node *parse(int precedence);

static const struct node *parse_operand(void)
{
    if (peek() == '(') {
        cursor++;
        const struct node *inner = parse(1);
        cursor++;
        return inner;
    }
    struct node *node = &nodes[node_count++];
    *node = (struct node){.evaluate = constant};
    while (*cursor >= '0' && *cursor <= '9')
        node->value = node->value * 10 + (*cursor++ - '0');
    const char *start = cursor;
    while (*cursor >= 'a' && *cursor <= 'z')
        cursor++;
    if (cursor > start) {
        node->evaluate = variable;
        while (strncmp(names[node->value], start, cursor - start) != 0)
            node->value++;
    }
    return node;
}

static const struct node *parse(int precedence)
{
    const struct node *left = parse_operand();
    for (;;) {
        const struct operator *found = NULL;
        for (int i = 0; i < 5; i++)
            if (operators[i].symbol == peek())
                found = &operators[i];
        if (!found || found->precedence < precedence)
            return left;
        cursor++;
        const struct node *right = parse(found->precedence + 1);
        nodes[node_count] = (struct node){found->evaluate, left, right, 0};
        left = &nodes[node_count++];
    }
}

int main(void)
{
    for (int round = 0; round < ROUNDS(500); round++) {
        for (int formula = 0; formula < 50; formula++) {
            cursor = end = source;
            node_count = 0;
            write_formula(7);
            const struct node *tree = parse(1);
            for (int i = 0; i < 6; i++) {
                variables[i] = random32() >> 20;
                check(tree->evaluate(tree));
            }
        }
    }
    return report("formulas");
}
