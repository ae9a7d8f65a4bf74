#include <cstddef>
extern "C" int printf(const char*,...);
alignas(16) static char arena[1024]; static size_t used; static int live;
void *operator new(size_t n){ live++; void*p=arena+16+used; used+=(n+15)&~15ul; return p; }
void operator delete(void*) noexcept { live--; }
struct P{int a,b;};
__attribute__((noinline)) void work(int*out){ int*q=new int[4]; out[0]=live; delete[] q; P*p=new P{1,2}; out[1]=live; delete p; out[2]=live; }
int main(){int o[3]; work(o); printf("%d %d %d\n",o[0],o[1],o[2]);}
