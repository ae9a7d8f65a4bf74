// Small kernels that cover the families of instructions. `-DHALF` and so on choose one.
#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))
#define IN(space) __attribute__((address_space(space)))
#define THREAD __nvvm_read_ptx_sreg_tid_x()

typedef _Float16 half;
typedef half half2 __attribute__((ext_vector_type(2)));
typedef __bf16 bfloat2 __attribute__((ext_vector_type(2)));
typedef float float4 __attribute__((ext_vector_type(4)));

#ifdef HALF
KERNEL halves(half *h, half2 *pair, __bf16 *b, bfloat2 *both, float *f, short *bytes) {
  int i = THREAD;
  h[i] = h[i] < h[i + 1] ? h[i] * h[i + 2] + h[i + 3] : -h[i + 4];
  pair[i] = __builtin_elementwise_max(pair[i] - pair[i + 1], __builtin_elementwise_abs(pair[i + 2]));
  b[i] = b[i] * (__bf16)f[i];
  both[i] = __builtin_elementwise_fma(both[i], both[i + 1], both[i + 2]);
  f[i] = (float)h[i + 5] + (float)b[i + 1];
  pair[i + 3] = __nvvm_ex2_approx_f16x2(__nvvm_ff2f16x2_rn_relu(f[i + 1], f[i + 2]));
  bytes[i] = __nvvm_ff_to_e4m3x2_rn(f[i + 3], f[i + 4]);
}
#endif

#ifdef ATOMICS
KERNEL atomics(int *n, unsigned long *wide, float *f, double *d) {
  static SHARED unsigned count;
  int old = __atomic_fetch_add(n, THREAD, __ATOMIC_ACQ_REL);
  __atomic_compare_exchange_n(n + 1, &old, 7, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
  __atomic_store_n(wide, __atomic_load_n(wide + 1, __ATOMIC_ACQUIRE), __ATOMIC_RELEASE);
  __atomic_fetch_xor(wide + 2, __atomic_exchange_n(wide + 3, old, __ATOMIC_RELAXED), __ATOMIC_RELAXED);
  __nvvm_atom_add_gen_d(d, __nvvm_atom_add_gen_f(f, 1.5f));
  __nvvm_atom_cta_max_gen_i(n + 2, __nvvm_atom_inc_gen_ui(&count, 31));
  __nvvm_membar_gl();
  *(volatile int *)(n + 3) = __nvvm_atom_sys_min_gen_i(n + 4, old);
}
#endif

#ifdef WARP
KERNEL warp(int *n, float *f) {
  unsigned mask = __nvvm_activemask();
  int value = n[THREAD];
  value += __nvvm_shfl_sync_down_i32(mask, value, 16, 31);
  f[THREAD] = __nvvm_shfl_sync_bfly_f32(-1, f[THREAD], 1, 31);
  value ^= __nvvm_vote_ballot_sync(mask, value > 3) + __nvvm_match_any_sync_i32(mask, value);
  __nvvm_bar_warp_sync(mask);
  if (__nvvm_vote_any_sync(mask, value & 1)) value = __nvvm_redux_sync_add(value, mask);
  __syncthreads();
  n[__nvvm_read_ptx_sreg_laneid()] = __nvvm_bar0_popc(value) + __builtin_popcount(value) + __builtin_clz(mask);
}
#endif

#ifdef MATRIX
KERNEL matrices(int *a, int *b, float *c, int *sums) {
  int left[8], right[8], whole[8] = {};
  float total[8];
  __hmma_m16n16k16_ld_a(left, a, 16, 0);
  __hmma_m16n16k16_ld_b(right, b, 16, 1);
  __hmma_m16n16k16_ld_c_f32(total, c, 16, 0);
  __hmma_m16n16k16_mma_f32f32(total, left, right, total, 1, 0);
  __hmma_m16n16k16_st_c_f32(c, total, 16, 0);
  __imma_m16n16k16_ld_a_s8(left, a, 32, 0);
  __imma_m16n16k16_mma_s8(whole, left, right, whole, 1, 0);
  __imma_m16n16k16_st_c_i32(sums, whole, 16, 0);
  asm("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];" : "=r"(left[0]), "=r"(left[1]) : "r"(*a));
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(left[0]), "r"(left[1]), "r"(right[0]));
}
#endif

#ifdef ASYNC
KERNEL copies(float4 *from, float4 *to) {
  static SHARED float4 tile[64];
  static SHARED long barrier;
  auto *own = (IN(3) long *)&barrier;
  __nvvm_mbarrier_init_shared(own, 64);
  __nvvm_cp_async_cg_shared_global_16((IN(3) void *)&tile[THREAD], (IN(1) void *)&from[THREAD]);
  __nvvm_cp_async_ca_shared_global_4((IN(3) void *)tile, (IN(1) void *)from, THREAD);
  __nvvm_cp_async_commit_group();
  __nvvm_cp_async_wait_group(0);
  __nvvm_cp_async_mbarrier_arrive_noinc_shared(own);
  long state = __nvvm_mbarrier_arrive_shared(own);
  while (!__nvvm_mbarrier_test_wait_shared(own, state)) {}
  asm volatile("fence.proxy.async.shared::cta;");
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 1024;" ::"l"(to), "l"((IN(3) void *)tile));
  asm volatile("cp.async.bulk.commit_group;");
  asm volatile("cp.async.bulk.wait_group.read 0;");
  __nvvm_barrier_cluster_arrive();
  __nvvm_barrier_cluster_wait();
  to[__nvvm_read_ptx_sreg_cluster_ctarank()] = tile[63 - THREAD];
}
#endif

#ifdef CALLS
struct Point {
  double x;
  short tag;
};
__attribute__((constant)) float weights[4] = {0.5f, 1, 2, 4};

DEVICE __attribute__((noinline)) Point scaled(Point point, float by) {
  return {point.x / by, (short)(point.tag * 3 >> 1)};
}

KERNEL calls(Point *points, long count, int (*score)(unsigned char), float *f) {
  for (long i = THREAD; i < count; i += 32) points[i] = scaled(points[i], __builtin_sqrtf(weights[i % 4]));
  f[0] = __builtin_floorf(f[1]) + score(count / 7) % (int)f[2];
}
#endif
