// Strings and the heap.
#include <stdlib.h>
#include <string.h>

static const char *name_of(int kind) {
    switch (kind) {
    case 0: return "zero";
    case 1: return "one";
    case 2: return "two";
    case 3: return "three";
    default: return "many";
    }
}

void run(long *out, const char *a, const char *b, unsigned long n) {
    char *copy = calloc(n + 1, 1), joined[64];
    strncpy(copy, a, n);
    strcat(strcpy(joined, name_of(n)), b);
    out[0] = strlen(joined) + strnlen(a, n) + strcmp(copy, b) + strncmp(a, b, n);
    out[1] = memcmp(a, b, n) + (memcmp(a, joined, n) == 0) + labs(out[0]);
    out[2] = (strchr(a, 'x') != 0) + (strrchr(a, 'y') != 0) + (strstr(a, b) != 0) + (memchr(a, 0, n) != 0);
    free(copy);
}
