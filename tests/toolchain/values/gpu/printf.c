// Prints by each conversion that CUDA's printf documents, with arguments of mixed sizes.
#include <stdio.h>

static volatile int one = 1;

int main(void) {
    int n = -42 * one;
    long wide = -(1l << 40) * one;
    double real = 1234.56789 * one;
    float narrow = 0.1f * one;
    char on_stack[] = "stack", letter = 'a' + one;
    on_stack[0] += one;

    printf("no arguments, 100%%\n");
    printf("%d %i %u %o %x %X %c\n", n, n, n, n, n, n, letter);
    printf("%hd %hu %ld %lu %lld %llx\n", (short)n, (unsigned short)n, wide, wide, (long long)wide, (long long)wide);
    printf("[%6d] [%-6d] [%06d] [%+d] [% d] [%#x] [%.4d]\n", n, n, n, -n, -n, -n, n);
    printf("%f %.2f %e %E %g %G [%12.3f]\n", real, real, real, real, real, real * 1e-9, real);
    printf("%f %.9g %.17g\n", narrow, narrow, (double)narrow);
    printf("%s %s [%8s] [%-8s] [%.3s]\n", "constant", on_stack, on_stack, on_stack, on_stack);
    // Each wide argument here needs padding before it in the buffer.
    printf("%c %ld %d %f %d %s %d\n", letter, wide, n, real, n, on_stack, n);
    printf("%d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %ld\n", n, 2, 3, 4,
           5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, wide);
    for (int i = 0; i < 3 * one; i++) printf(i % 2 ? "odd %d, " : "even %d, ", i);

    // An optimizer turns these into `puts`, `putchar`, `fputs` and `fwrite`.
    printf("a line\n");
    printf("%s\n", on_stack);
    printf("%c", letter);
    fprintf(stdout, "%s", on_stack);
    fprintf(stdout, " and a text\n");
    fprintf(stdout, "%d %f\n", n, real);
    return 0;
}
