target triple = "x86_64-unknown-linux-gnu"
@s = constant [30 x i8] c"flags: DIFlagAllCallsDescribed"
define ptx_kernel void @k(ptr %o) {
  store ptr @s, ptr %o
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
