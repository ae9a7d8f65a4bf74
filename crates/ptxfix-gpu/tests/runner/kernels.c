// A "cubin" for driver.c. Each kernel here gets its thread's number, and gives the driver's status.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef int Kernel(const double *input, double (*answers)[4], unsigned thread);

int gpu_launch(Kernel *kernel, void *input, void *answers, unsigned blocks, unsigned threads) {
    int status = 0;
    for (unsigned thread = 0; thread < blocks * threads && !status; thread++) status = kernel(input, answers, thread);
    return status;
}

int halve(const double *input, double (*answers)[4], unsigned thread) {
    answers[thread][0] = input[thread] / 2;
    return 0;
}

int greet(void) { return printf("hello\nworld\n") < 0; }
int trap(void) { return 719; }
int stray(void) { return 700; }
int fail(void) { return fputs("a.c:7: f: Assertion `x > 0` failed.\n", stderr), 710; }
int crash(void) { abort(); }
int hang(void) { for (;;) pause(); }
