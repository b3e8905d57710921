/* Chasing pointers: a balanced search tree and a linked list, on the heap. */
#include <stdlib.h>

#include "bench.h"

struct node {
    struct node *left, *right;
    int key, height;
    long hits;
};

struct link {
    struct link *next;
    const struct node *node;
};

static int height(const struct node *node)
{
    return node ? node->height : 0;
}

static struct node *measure(struct node *node)
{
    int left = height(node->left), right = height(node->right);
    node->height = 1 + (left > right ? left : right);
    return node;
}

static struct node *rotate_left(struct node *node)
{
    struct node *top = node->right;
    node->right = top->left;
    top->left = measure(node);
    return measure(top);
}

static struct node *rotate_right(struct node *node)
{
    struct node *top = node->left;
    node->left = top->right;
    top->right = measure(node);
    return measure(top);
}

static struct node *balance(struct node *node)
{
    int lean = height(node->left) - height(node->right);
    if (lean > 1) {
        if (height(node->left->left) < height(node->left->right))
            node->left = rotate_left(node->left);
        return rotate_right(node);
    }
    if (lean < -1) {
        if (height(node->right->right) < height(node->right->left))
            node->right = rotate_right(node->right);
        return rotate_left(node);
    }
    return measure(node);
}

static struct node *insert(struct node *node, int key)
{
    if (!node) {
        node = malloc(sizeof *node);
        *node = (struct node){.key = key, .height = 1};
    } else if (key < node->key) {
        node->left = insert(node->left, key);
    } else if (key > node->key) {
        node->right = insert(node->right, key);
    }
    return balance(node);
}

static struct node *erase(struct node *node, int key)
{
    if (!node)
        return NULL;
    if (key < node->key) {
        node->left = erase(node->left, key);
    } else if (key > node->key) {
        node->right = erase(node->right, key);
    } else if (node->left && node->right) {
        const struct node *after = node->right;
        while (after->left)
            after = after->left;
        node->key = after->key;
        node->hits = after->hits;
        node->right = erase(node->right, after->key);
    } else {
        struct node *child = node->left ? node->left : node->right;
        free(node);
        return child;
    }
    return balance(node);
}

static struct node *find(struct node *node, int key)
{
    while (node && node->key != key)
        node = key < node->key ? node->left : node->right;
    return node;
}

static struct link *list_in_order(const struct node *node, struct link *rest)
{
    if (!node)
        return rest;
    struct link *link = malloc(sizeof *link);
    link->node = node;
    link->next = list_in_order(node->right, rest);
    return list_in_order(node->left, link);
}

int main(void)
{
    enum { KEYS = 6000 };
    struct node *root = NULL;
    for (int round = 0; round < ROUNDS(300); round++) {
        for (int i = 0; i < 1500; i++) {
            root = insert(root, random_below(KEYS));
            root = erase(root, random_below(KEYS));
        }
        for (int i = 0; i < 10000; i++) {
            struct node *node = find(root, random_below(KEYS));
            if (node)
                node->hits++;
        }
        for (struct link *link = list_in_order(root, NULL), *next; link; link = next) {
            next = link->next;
            check(link->node->key + link->node->hits);
            free(link);
        }
    }
    return report("trees");
}
