; The ways in which a program stops.

declare void @__assertfail(i8*, i8*, i32, i8*, i64)
declare void @llvm.trap()

define internal void @ptxfix_abort() {
  call void @llvm.trap()
  unreachable
}

; Success ends the calling thread. Failure stops the kernel, and the host sees an error.
define internal void @ptxfix_exit(i32 %status) {
entry:
  %is_success = icmp eq i32 %status, 0
  br i1 %is_success, label %leave, label %fail
leave:
  call void asm sideeffect "exit;", "~{memory}"()
  br label %fail
fail:
  call void @llvm.trap()
  unreachable
}

; The driver prints the message and stops the kernel. The last argument is the size of a character.
define internal void @ptxfix_assert_fail(i8* %condition, i8* %file, i32 %line, i8* %function) {
  call void @__assertfail(i8* %condition, i8* %file, i32 %line, i8* %function, i64 1)
  call void @llvm.trap()
  unreachable
}

; newlib's order of arguments.
define internal void @ptxfix_assert_func(i8* %file, i32 %line, i8* %function, i8* %condition) {
  call void @ptxfix_assert_fail(i8* %condition, i8* %file, i32 %line, i8* %function)
  unreachable
}

; Apple's order of arguments.
define internal void @ptxfix_assert_rtn(i8* %function, i8* %file, i32 %line, i8* %condition) {
  call void @ptxfix_assert_fail(i8* %condition, i8* %file, i32 %line, i8* %function)
  unreachable
}
