// OpenCL's address spaces, vectors and kernel metadata.
constant int offsets[4] = {3, 1, 4, 1};

__attribute__((reqd_work_group_size(32, 1, 1)))
kernel void gather(global float4 *out, global const short *in, local int *scratch, int n) {
    size_t id = get_global_id(0);
    scratch[id] = offsets[id & 3];
    barrier(CLK_LOCAL_MEM_FENCE);
    float4 sum = 0;
#pragma nounroll
    for (int i = 0; i < n; i++) sum += (float4)(in[scratch[i]], sum.zyx);
    out[id] = sum > 1.0f ? sum : sqrt(sum);
}
