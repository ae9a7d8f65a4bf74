// Assertions, messages and ways to stop.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

void run(float *out, const float *in, const int *index, int n) {
    assert(n >= 0);
    for (int i = 0; i < n; i++) {
        if (index[i] < 0) {
            fprintf(stderr, "index %d is negative\n", i);
            exit(2);
        }
        if (index[i] >= n) {
            fputs("out of range\n", stderr);
            abort();
        }
        out[i] = in[index[i]];
        printf("%d: %f\n", i, out[i]);
    }
    printf("done\n");
    putchar('\n');
    fflush(stdout);
}

int main(int count, char **words) { return getenv(words[count - 1]) != NULL; }
