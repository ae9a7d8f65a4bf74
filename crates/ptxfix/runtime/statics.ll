; The guard of a static local in C++. The compiler's own test reads its first byte.
; Its first word is 0 at the start, 256 while a thread runs the initializer, and 1 afterwards.

declare void @llvm.nvvm.membar.gl()

; Gives 1 to the thread that is to run the initializer. The others wait for it, and get 0.
define internal i32 @ptxfix_guard_acquire(i8* %guard) {
entry:
  %word = bitcast i8* %guard to i32*
  br label %try
try:
  %outcome = cmpxchg i32* %word, i32 0, i32 256 monotonic monotonic, align 4
  %seen = extractvalue { i32, i1 } %outcome, 0
  %is_busy = icmp eq i32 %seen, 256
  br i1 %is_busy, label %try, label %done
done:
  call void @llvm.nvvm.membar.gl()
  %is_first = extractvalue { i32, i1 } %outcome, 1
  %answer = zext i1 %is_first to i32
  ret i32 %answer
}

define internal void @ptxfix_guard_release(i8* %guard) {
  %word = bitcast i8* %guard to i32*
  call void @llvm.nvvm.membar.gl()
  %busy = atomicrmw xchg i32* %word, i32 1 monotonic, align 4
  ret void
}

define internal void @ptxfix_guard_abort(i8* %guard) {
  %word = bitcast i8* %guard to i32*
  call void @llvm.nvvm.membar.gl()
  %busy = atomicrmw xchg i32* %word, i32 0 monotonic, align 4
  ret void
}

; A module on a GPU never exits, so the destructor never runs.
define internal i32 @ptxfix_atexit(i8* %destructor) {
  ret i32 0
}
