; ModuleID = 'i128.cu'
source_filename = "i128.cu"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite)
define dso_local void @modmul(ptr nocapture noundef %0) local_unnamed_addr #0 {
  %2 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %3 = sext i32 %2 to i64
  %4 = getelementptr inbounds i64, ptr %0, i64 %3
  %5 = load i64, ptr %4, align 8, !tbaa !4
  %6 = zext i64 %5 to i128
  %7 = add nsw i32 %2, 1
  %8 = sext i32 %7 to i64
  %9 = getelementptr inbounds i64, ptr %0, i64 %8
  %10 = load i64, ptr %9, align 8, !tbaa !4
  %11 = zext i64 %10 to i128
  %12 = mul nuw i128 %11, %6
  %13 = add nsw i32 %2, 2
  %14 = sext i32 %13 to i64
  %15 = getelementptr inbounds i64, ptr %0, i64 %14
  %16 = load i64, ptr %15, align 8, !tbaa !4
  %17 = zext i64 %16 to i128
  %18 = call i128 @ptxfix_urem128(i128 %12, i128 %17)
  %19 = trunc i128 %18 to i64
  store i64 %19, ptr %4, align 8, !tbaa !4
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x() #1

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx75,+sm_80" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!nvvm.annotations = !{!0}
!llvm.module.flags = !{!1, !2, !3}

!0 = !{ptr @modmul, !"kernel", i32 1}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!3 = !{i32 7, !"frame-pointer", i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"long long", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C++ TBAA"}

declare i64 @llvm.ctlz.i64(i64, i1)

define internal i128 @ptxfix_urem128(i128 %dividend, i128 %divisor) {
  %quotient = call i128 @ptxfix_udiv128(i128 %dividend, i128 %divisor)
  %taken = mul i128 %quotient, %divisor
  %rest = sub i128 %dividend, %taken
  ret i128 %rest
}

; Long division: one step for each bit of the quotient.
define internal i128 @ptxfix_udiv128(i128 %dividend, i128 %divisor) {
entry:
  %is_less = icmp ult i128 %dividend, %divisor
  br i1 %is_less, label %zero, label %line_up
line_up:
  %long = call i32 @ptxfix_bit_length(i128 %dividend)
  %short = call i32 @ptxfix_bit_length(i128 %divisor)
  %steps = sub i32 %long, %short
  %shift = zext i32 %steps to i128
  %first_part = shl i128 %divisor, %shift
  br label %step
step:
  %left = phi i32 [ %steps, %line_up ], [ %next_left, %step ]
  %rest = phi i128 [ %dividend, %line_up ], [ %next_rest, %step ]
  %part = phi i128 [ %first_part, %line_up ], [ %next_part, %step ]
  %so_far = phi i128 [ 0, %line_up ], [ %quotient, %step ]
  %fits = icmp uge i128 %rest, %part
  %reduced = sub i128 %rest, %part
  %next_rest = select i1 %fits, i128 %reduced, i128 %rest
  %doubled = shl i128 %so_far, 1
  %bit = zext i1 %fits to i128
  %quotient = or i128 %doubled, %bit
  %next_part = lshr i128 %part, 1
  %next_left = sub i32 %left, 1
  %is_done = icmp eq i32 %left, 0
  br i1 %is_done, label %done, label %step
done:
  ret i128 %quotient
zero:
  ret i128 0
}

; The number of bits up to the highest one that is set.
define internal i32 @ptxfix_bit_length(i128 %x) {
  %shifted = lshr i128 %x, 64
  %high = trunc i128 %shifted to i64
  %low = trunc i128 %x to i64
  %is_short = icmp eq i64 %high, 0
  %word = select i1 %is_short, i64 %low, i64 %high
  %width = select i1 %is_short, i32 64, i32 128
  %wide_zeros = call i64 @llvm.ctlz.i64(i64 %word, i1 false)
  %zeros = trunc i64 %wide_zeros to i32
  %length = sub i32 %width, %zeros
  ret i32 %length
}
