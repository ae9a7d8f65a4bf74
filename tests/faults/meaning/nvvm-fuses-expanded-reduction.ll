target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @k(ptr %out, <2 x float> %a, <2 x float> %b) {
  %p = fmul <2 x float> %a, %b
  %s = call float @llvm.vector.reduce.fadd.v2f32(float -0.0, <2 x float> %p)
  store float %s, ptr %out
  ret void
}
declare float @llvm.vector.reduce.fadd.v2f32(float, <2 x float>)
