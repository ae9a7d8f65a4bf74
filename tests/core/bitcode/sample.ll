; The source of sample.bc, which `llvm-as-22 < sample.ll > sample.bc` writes.
source_filename = "sample.cu"
target triple = "nvptx64-nvidia-cuda"

%struct.pair = type { i32, float }

@hit.count = addrspace(1) global %struct.pair { i32 -7, float 1.500000e+00 }, align 4
@greeting = private unnamed_addr constant [4 x i8] c"hi\0A\00"
@second = addrspace(1) global ptr addrspace(1) getelementptr inbounds (i8, ptr addrspace(1) @hit.count, i64 4)

define ptx_kernel void @decay(ptr noalias captures(none) %out, float %t, i32 range(i32 0, 9) %0) #0 !dbg !3 {
entry:
    #dbg_value(float %t, !6, !DIExpression(), !5)
  %e = call nnan float @llvm.exp.f32(float %t), !dbg !5
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %1, %loop ]
  %at = getelementptr inbounds float, ptr %out, i32 %i
  store float %e, ptr %at, align 4
  %old = atomicrmw add ptr addrspace(1) @hit.count, i32 1 syncscope("device") monotonic, align 4
  %1 = add nuw i32 %i, 1
  %more = icmp ult i32 %1, %0
  br i1 %more, label %loop, label %done, !llvm.loop !8

done:
  call void asm sideeffect "membar.gl;", "~{memory}"()
  ret void
}

declare float @llvm.exp.f32(float)

attributes #0 = { nounwind memory(readwrite) "target-cpu"="sm_80" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "sample.cu", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "decay", file: !1, line: 3, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocation(line: 4, column: 11, scope: !3)
!6 = !DILocalVariable(name: "t", arg: 2, scope: !3, file: !1, line: 3, type: !7)
!7 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!8 = distinct !{!8, !9}
!9 = !{!"llvm.loop.unroll.disable"}
