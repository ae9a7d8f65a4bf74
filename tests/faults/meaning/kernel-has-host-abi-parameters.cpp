struct V { float x, y, z; }; struct P { int n; float* p; }; struct Big { long a[4]; };
extern "C" void split(V v, P p, float* out) { *out = v.x + v.y + v.z + p.n; }
extern "C" Big big(long a) { return Big{{a, a, a, a}}; }
