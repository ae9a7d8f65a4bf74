target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @k(ptr %o, i32 %x) {
  %p = add nsw i32 %x, 1
  %f = freeze i32 %p
  store i32 %f, ptr %o
  %c = icmp sgt i32 %f, %x
  %z = zext i1 %c to i32
  %q = getelementptr i32, ptr %o, i64 1
  store i32 %z, ptr %q
  ret void
}
