// Runs a kernel's grid on the host. It overrides the stand-ins of host.c that would end the process.
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>

// The driver's statuses.
enum { FAILED_ASSERTION = 710, LAUNCH_FAILURE = 719 };
enum { WORKERS = 4 };

typedef struct {
    void (*kernel)(void *input, void *answers);
    void *input, *answers;
    unsigned blocks, threads;
} Grid;

typedef struct {
    unsigned number;
    jmp_buf end;
} Thread;

static Grid grid;
static _Atomic unsigned started;
static _Atomic int status;
static pthread_key_t key;

static Thread *own(void) { return pthread_getspecific(key); }

int gpu_ctaid(void) { return own()->number / grid.threads; }
int gpu_tid(void) { return own()->number % grid.threads; }
int gpu_ntid(void) { return grid.threads; }

void gpu_exit(void) { longjmp(own()->end, 1); }
void gpu_trap(void) { status = LAUNCH_FAILURE, gpu_exit(); }

void gpu_assertfail(const char *condition, const char *file, int line, const char *function, long size) {
    fprintf(stderr, "%s:%d: %s: Assertion `%s` failed.\n", file, line, function, condition);
    status = FAILED_ASSERTION, gpu_exit();
}

static void *work(void *unused) {
    Thread thread;
    pthread_setspecific(key, &thread);
    while (!status && (thread.number = started++) < grid.blocks * grid.threads)
        if (!setjmp(thread.end)) grid.kernel(grid.input, grid.answers);
    return unused;
}

int gpu_launch(void (*kernel)(void *, void *), void *input, void *answers, unsigned blocks, unsigned threads) {
    pthread_t workers[WORKERS];
    grid = (Grid){kernel, input, answers, blocks, threads}, started = 0;
    pthread_key_create(&key, NULL);
    for (int i = 0; i < WORKERS; i++) pthread_create(&workers[i], NULL, work, NULL);
    for (int i = 0; i < WORKERS; i++) pthread_join(workers[i], NULL);
    pthread_key_delete(key);
    return status;
}
