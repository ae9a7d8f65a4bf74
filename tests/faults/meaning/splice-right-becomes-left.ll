target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @k(ptr %o, <4 x i32> %a, <4 x i32> %b) {
  %r = call <4 x i32> @llvm.vector.splice.right.v4i32(<4 x i32> <i32 0,i32 1,i32 2,i32 3>, <4 x i32> <i32 4,i32 5,i32 6,i32 7>, i32 1)
  store <4 x i32> %r, ptr %o
  ret void
}
declare <4 x i32> @llvm.vector.splice.right.v4i32(<4 x i32>, <4 x i32>, i32)
