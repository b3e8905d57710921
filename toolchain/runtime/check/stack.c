/* The margins round local objects, and the chain of callers. */
#include "shadow.h"

/* What a margin holds, so that a report can name the object before it. */
struct margin {
    uint32_t spare; /* a device may overrun into this */
    size_t size;
    const char *name;
};

/* Each checked function that calls another has one of these in its frame. */
struct link {
    const struct link *outer;
    void *caller;
};

const struct link *__check_callers;
const char *__check_lowest_mark = (const char *)SHADOW;

/* A stack that the program has made for itself gets no margins. */
INLINE bool is_on_stack(const char *address)
{
    return address >= __stack_limit && address <= __stack_top;
}

/* Forbids the margin that follows a local object. */
void __check_guard(char *object, size_t size, const char *name, unsigned margin_size)
{
    if (!is_on_stack(object))
        return;
    if (object < __check_lowest_mark)
        __check_lowest_mark = object;
    struct margin *margin = (struct margin *)(object + size);
    margin->size = size;
    margin->name = name;
    mark(margin, margin_size, FORBIDDEN);
    *shadow_of(margin) = LOCAL_MARK;
}

/* Clears the shadow of all that lay on the stack below `top`. */
void __check_unwind(const char *top)
{
    const char *lowest = __check_lowest_mark;
    if (lowest < top && is_on_stack(top)) {
        mark(lowest, top - lowest, 0);
        __check_lowest_mark = top;
    }
}

enum { TRACE_COUNT = 4096, MOST_PROBES = 8 };

/* Blocks that were allocated from the same place share a trace. */
static struct trace {
    void *calls[TRACE_CALLS];
} __check_traces[TRACE_COUNT], __check_unknown_trace;

const void *__check_trace(void *caller)
{
    struct trace wanted = {{caller}};
    unsigned hash = (uintptr_t)caller;
    const struct link *link = __check_callers;
    for (unsigned i = 1; link && i < TRACE_CALLS; i++, link = link->outer) {
        wanted.calls[i] = link->caller;
        hash = hash * 31 + (uintptr_t)link->caller;
    }
    for (unsigned probe = 0; probe < MOST_PROBES; probe++) {
        struct trace *known = &__check_traces[(hash + probe) % TRACE_COUNT];
        if (!known->calls[0])
            *known = wanted;
        unsigned same = 0;
        while (same < TRACE_CALLS && known->calls[same] == wanted.calls[same])
            same++;
        if (same == TRACE_CALLS)
            return known;
    }
    return &__check_unknown_trace;
}
