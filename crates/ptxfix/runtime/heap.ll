; The heaps of C, C++ and Rust, on the driver's malloc, which aligns to 16 bytes.

declare i8* @malloc(i64)
declare void @free(i8*)
declare void @llvm.trap()

; Each object has an address of its own, even one of no size.
define internal i8* @ptxfix_new_or_null(i64 %size) {
  %is_empty = icmp eq i64 %size, 0
  %bytes = select i1 %is_empty, i64 1, i64 %size
  %block = call i8* @malloc(i64 %bytes)
  ret i8* %block
}

; Stops the kernel where the host would throw std::bad_alloc.
define internal i8* @ptxfix_require(i8* %block) {
entry:
  %is_null = icmp eq i8* %block, null
  br i1 %is_null, label %fail, label %done
fail:
  call void @llvm.trap()
  unreachable
done:
  ret i8* %block
}

define internal i8* @ptxfix_new(i64 %size) {
  %block = call i8* @ptxfix_new_or_null(i64 %size)
  %same = call i8* @ptxfix_require(i8* %block)
  ret i8* %same
}

define internal void @ptxfix_delete(i8* %block) {
  call void @free(i8* %block)
  ret void
}

; Takes a larger block, and notes its address in the 8 bytes before the aligned part.
define internal i8* @ptxfix_new_aligned_or_null(i64 %size, i64 %alignment) {
entry:
  %is_small = icmp ult i64 %alignment, 16
  %step = select i1 %is_small, i64 16, i64 %alignment
  %padded = add i64 %size, %step
  %overflows = icmp ult i64 %padded, %size
  br i1 %overflows, label %none, label %allocate
allocate:
  %block = call i8* @malloc(i64 %padded)
  %is_null = icmp eq i8* %block, null
  br i1 %is_null, label %none, label %place
place:
  %address = ptrtoint i8* %block to i64
  %mask = sub i64 %step, 1
  %excess = and i64 %address, %mask
  %offset = sub i64 %step, %excess
  %aligned = getelementptr i8, i8* %block, i64 %offset
  %before = getelementptr i8, i8* %aligned, i64 -8
  %slot = bitcast i8* %before to i8**
  store i8* %block, i8** %slot, align 8
  ret i8* %aligned
none:
  ret i8* null
}

define internal i8* @ptxfix_new_aligned(i64 %size, i64 %alignment) {
  %block = call i8* @ptxfix_new_aligned_or_null(i64 %size, i64 %alignment)
  %same = call i8* @ptxfix_require(i8* %block)
  ret i8* %same
}

define internal void @ptxfix_delete_aligned(i8* %aligned) {
entry:
  %is_null = icmp eq i8* %aligned, null
  br i1 %is_null, label %done, label %release
release:
  %before = getelementptr i8, i8* %aligned, i64 -8
  %slot = bitcast i8* %before to i8**
  %block = load i8*, i8** %slot, align 8
  call void @free(i8* %block)
  br label %done
done:
  ret void
}

; Clears a block, unless it is null, and gives it back.
define internal i8* @ptxfix_zeroed(i8* %block, i64 %size) {
entry:
  %is_null = icmp eq i8* %block, null
  %is_empty = icmp eq i64 %size, 0
  %is_nothing = or i1 %is_null, %is_empty
  br i1 %is_nothing, label %done, label %clear
clear:
  %i = phi i64 [ 0, %entry ], [ %next, %clear ]
  %at = getelementptr i8, i8* %block, i64 %i
  store i8 0, i8* %at, align 1
  %next = add i64 %i, 1
  %is_done = icmp eq i64 %next, %size
  br i1 %is_done, label %done, label %clear
done:
  ret i8* %block
}

define internal i8* @ptxfix_calloc(i64 %count, i64 %size) {
entry:
  %wide_count = zext i64 %count to i128
  %wide_size = zext i64 %size to i128
  %product = mul i128 %wide_count, %wide_size
  %overflows = icmp ugt i128 %product, 18446744073709551615
  br i1 %overflows, label %none, label %allocate
allocate:
  %bytes = trunc i128 %product to i64
  %block = call i8* @ptxfix_new_or_null(i64 %bytes)
  %same = call i8* @ptxfix_zeroed(i8* %block, i64 %bytes)
  ret i8* %same
none:
  ret i8* null
}

define internal i8* @ptxfix_rust_alloc_zeroed(i64 %size, i64 %alignment) {
  %block = call i8* @ptxfix_new_aligned_or_null(i64 %size, i64 %alignment)
  %same = call i8* @ptxfix_zeroed(i8* %block, i64 %size)
  ret i8* %same
}

; Rust never asks for a size of zero. Where there is no room, the old block stays.
define internal i8* @ptxfix_rust_realloc(i8* %old, i64 %old_size, i64 %alignment, i64 %size) {
entry:
  %new = call i8* @ptxfix_new_aligned_or_null(i64 %size, i64 %alignment)
  %shrinks = icmp ult i64 %size, %old_size
  %kept = select i1 %shrinks, i64 %size, i64 %old_size
  %is_null = icmp eq i8* %new, null
  br i1 %is_null, label %done, label %copy
copy:
  %i = phi i64 [ 0, %entry ], [ %next, %copy ]
  %from = getelementptr i8, i8* %old, i64 %i
  %to = getelementptr i8, i8* %new, i64 %i
  %byte = load i8, i8* %from, align 1
  store i8 %byte, i8* %to, align 1
  %next = add i64 %i, 1
  %is_copied = icmp uge i64 %next, %kept
  br i1 %is_copied, label %release, label %copy
release:
  call void @ptxfix_delete_aligned(i8* %old)
  br label %done
done:
  ret i8* %new
}

define internal void @ptxfix_nothing() {
  ret void
}
