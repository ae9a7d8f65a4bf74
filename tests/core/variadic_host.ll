target triple = "x86_64-unknown-linux-gnu"

define void @scale(ptr %p) {
  store float 2.0, ptr %p
  ret void
}

define void @clear(ptr %p) {
  store float 0.0, ptr %p
  ret void
}

define void @report(ptr %format, ...) {
  %list = alloca [24 x i8], align 16
  call void @llvm.va_start(ptr %list)
  ret void
}

define i32 @main() {
  call void (ptr, ...) @report(ptr null)
  ret i32 0
}

declare void @llvm.va_start(ptr)
