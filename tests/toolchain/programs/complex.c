// Complex numbers in both precisions.
#include <complex.h>
#include <math.h>

void run(double complex *wide, float complex *narrow, double *size, int n) {
    for (int k = 0; k < n; k++) {
        double complex z = wide[k] * cexp(-2 * M_PI * I * k / n) / wide[0];
        float complex w = narrow[k] * cexpf(narrow[0]) / narrow[1];
        wide[k] = csqrt(z) + clog(z) + cpow(z, wide[1]) + csin(z) + ccos(z) + ctanh(z) + conj(z);
        narrow[k] = csqrtf(w) + clogf(w) + cpowf(w, narrow[2]) + csinhf(w) + ccoshf(w) + ctanf(w);
        size[k] = cabs(z) + carg(z) + cabsf(w) + cargf(w);
    }
}
