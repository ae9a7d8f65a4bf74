target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @fast(ptr %out, float %a) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %p = fmul float %a, 0.5
  store float %p, ptr %out
  ret void
}
