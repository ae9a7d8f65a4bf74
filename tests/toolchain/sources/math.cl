// OpenCL's built-in functions of several kinds, which libclc defines.
kernel void mix(global float4 *points, global double *wide, global int *count, global half *packed, local float *tile, int n) {
    size_t id = get_global_id(0);
    tile[get_local_id(0)] = sin(points[id].x) + tgamma(points[id].y);
    barrier(CLK_LOCAL_MEM_FENCE);
    points[id] = pow(points[id], exp(points[id])) + normalize(points[id]) + vload_half4(id, packed) + sqrt(tile[n]);
    wide[id] = atan2(wide[id], log(wide[id]));
    atomic_add(count, clamp(n, 0, 5) + mul_hi(n, n) + convert_int_sat(wide[0]));
}
