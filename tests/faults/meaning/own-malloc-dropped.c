#include <stddef.h>
#include <string.h>
void *calloc(size_t, size_t);
static char arena[256];
static int used;
void *malloc(size_t n) { void *p = arena + used; used += n; return p; }
void free(void *p) { used = 0; }
void k(int *o) { char *s = strdup("abc"); o[0] = used; free(s); }
void zeroed(int **o) { *o = calloc(2, 4); }
