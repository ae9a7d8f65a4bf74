// An OpenMP kernel in each of the runtime's two modes.
int omp_get_thread_num(void);
float sinf(float);

void accumulate(int n, float *x, float *sum) {
#pragma omp target teams distribute parallel for map(tofrom : x[0 : n]) reduction(+ : sum[0 : 1])
    for (int i = 0; i < n; i++) sum[0] += sinf(x[i]) + omp_get_thread_num();

#pragma omp target map(tofrom : x[0 : n])
    {
        float first = x[0];
#pragma omp parallel for
        for (int i = 0; i < n; i++) x[i] += first;
    }
}
