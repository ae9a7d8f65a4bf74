target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @fast(ptr %out, float %a) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %p = fmul float %a, 0.5
  store float %p, ptr %out
  ret void
}
define ptx_kernel void @exact(ptr %out, float %a) {
  %p = fmul float %a, 0.25
  store float %p, ptr %out
  ret void
}
