; string.h, a byte at a time. A size of -1 is no limit.

declare i8* @malloc(i64)

; The difference of the first bytes that differ. In text, a zero ends the search.
define internal i32 @ptxfix_compare(i8* %a, i8* %b, i64 %size, i1 %is_text) {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %compare ]
  %is_end = icmp eq i64 %i, %size
  br i1 %is_end, label %equal, label %compare
compare:
  %at_a = getelementptr i8, i8* %a, i64 %i
  %at_b = getelementptr i8, i8* %b, i64 %i
  %x = load i8, i8* %at_a, align 1
  %y = load i8, i8* %at_b, align 1
  %next = add i64 %i, 1
  %differs = icmp ne i8 %x, %y
  %is_zero = icmp eq i8 %x, 0
  %ends_text = and i1 %is_zero, %is_text
  %stops = or i1 %differs, %ends_text
  br i1 %stops, label %subtract, label %test
subtract:
  %wide_x = zext i8 %x to i32
  %wide_y = zext i8 %y to i32
  %difference = sub i32 %wide_x, %wide_y
  ret i32 %difference
equal:
  ret i32 0
}

define internal i32 @ptxfix_memcmp(i8* %a, i8* %b, i64 %size) {
  %order = call i32 @ptxfix_compare(i8* %a, i8* %b, i64 %size, i1 false)
  ret i32 %order
}

define internal i32 @ptxfix_strncmp(i8* %a, i8* %b, i64 %size) {
  %order = call i32 @ptxfix_compare(i8* %a, i8* %b, i64 %size, i1 true)
  ret i32 %order
}

define internal i32 @ptxfix_strcmp(i8* %a, i8* %b) {
  %order = call i32 @ptxfix_compare(i8* %a, i8* %b, i64 -1, i1 true)
  ret i32 %order
}

; The index of a byte, or the size if it is not there.
define internal i64 @ptxfix_index_of(i8* %data, i8 %wanted, i64 %size) {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %compare ]
  %is_end = icmp eq i64 %i, %size
  br i1 %is_end, label %done, label %compare
compare:
  %at = getelementptr i8, i8* %data, i64 %i
  %byte = load i8, i8* %at, align 1
  %next = add i64 %i, 1
  %is_found = icmp eq i8 %byte, %wanted
  br i1 %is_found, label %done, label %test
done:
  ret i64 %i
}

define internal i64 @ptxfix_strnlen(i8* %text, i64 %size) {
  %length = call i64 @ptxfix_index_of(i8* %text, i8 0, i64 %size)
  ret i64 %length
}

define internal i64 @ptxfix_strlen(i8* %text) {
  %length = call i64 @ptxfix_index_of(i8* %text, i8 0, i64 -1)
  ret i64 %length
}

define internal i8* @ptxfix_memchr(i8* %data, i32 %character, i64 %size) {
  %wanted = trunc i32 %character to i8
  %index = call i64 @ptxfix_index_of(i8* %data, i8 %wanted, i64 %size)
  %at = getelementptr i8, i8* %data, i64 %index
  %is_missing = icmp eq i64 %index, %size
  %found = select i1 %is_missing, i8* null, i8* %at
  ret i8* %found
}

; The closing zero counts as part of the text.
define internal i8* @ptxfix_strchr(i8* %text, i32 %character) {
  %length = call i64 @ptxfix_strlen(i8* %text)
  %size = add i64 %length, 1
  %found = call i8* @ptxfix_memchr(i8* %text, i32 %character, i64 %size)
  ret i8* %found
}

define internal i8* @ptxfix_strrchr(i8* %text, i32 %character) {
entry:
  %wanted = trunc i32 %character to i8
  br label %scan
scan:
  %at = phi i8* [ %text, %entry ], [ %next, %scan ]
  %earlier = phi i8* [ null, %entry ], [ %last, %scan ]
  %byte = load i8, i8* %at, align 1
  %is_wanted = icmp eq i8 %byte, %wanted
  %last = select i1 %is_wanted, i8* %at, i8* %earlier
  %next = getelementptr i8, i8* %at, i64 1
  %is_end = icmp eq i8 %byte, 0
  br i1 %is_end, label %done, label %scan
done:
  ret i8* %last
}

define internal i8* @ptxfix_strstr(i8* %text, i8* %part) {
entry:
  %length = call i64 @ptxfix_strlen(i8* %part)
  br label %try
try:
  %at = phi i8* [ %text, %entry ], [ %next, %step ]
  %order = call i32 @ptxfix_strncmp(i8* %at, i8* %part, i64 %length)
  %is_found = icmp eq i32 %order, 0
  br i1 %is_found, label %found, label %step
step:
  %byte = load i8, i8* %at, align 1
  %next = getelementptr i8, i8* %at, i64 1
  %is_end = icmp eq i8 %byte, 0
  br i1 %is_end, label %missing, label %try
found:
  ret i8* %at
missing:
  ret i8* null
}

; Writes `size` bytes: the text, and zeros once that has ended.
define internal i8* @ptxfix_strncpy(i8* %to, i8* %from, i64 %size) {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %copy ]
  %source = phi i8* [ %from, %entry ], [ %next_source, %copy ]
  %is_end = icmp eq i64 %i, %size
  br i1 %is_end, label %done, label %copy
copy:
  %byte = load i8, i8* %source, align 1
  %at = getelementptr i8, i8* %to, i64 %i
  store i8 %byte, i8* %at, align 1
  %goes_on = icmp ne i8 %byte, 0
  %step = zext i1 %goes_on to i64
  %next_source = getelementptr i8, i8* %source, i64 %step
  %next = add i64 %i, 1
  br label %test
done:
  ret i8* %to
}

; Gives the address of the copy's closing zero.
define internal i8* @ptxfix_stpcpy(i8* %to, i8* %from) {
  %length = call i64 @ptxfix_strlen(i8* %from)
  %size = add i64 %length, 1
  %same = call i8* @ptxfix_strncpy(i8* %to, i8* %from, i64 %size)
  %end = getelementptr i8, i8* %to, i64 %length
  ret i8* %end
}

define internal i8* @ptxfix_strcpy(i8* %to, i8* %from) {
  %end = call i8* @ptxfix_stpcpy(i8* %to, i8* %from)
  ret i8* %to
}

define internal i8* @ptxfix_strncat(i8* %to, i8* %from, i64 %size) {
  %kept = call i64 @ptxfix_strlen(i8* %to)
  %added = call i64 @ptxfix_strnlen(i8* %from, i64 %size)
  %start = getelementptr i8, i8* %to, i64 %kept
  %same = call i8* @ptxfix_strncpy(i8* %start, i8* %from, i64 %added)
  %end = getelementptr i8, i8* %start, i64 %added
  store i8 0, i8* %end, align 1
  ret i8* %to
}

define internal i8* @ptxfix_strcat(i8* %to, i8* %from) {
  %same = call i8* @ptxfix_strncat(i8* %to, i8* %from, i64 -1)
  ret i8* %to
}

; The length of the start of a text whose letters are all in a set, or else all outside it.
define internal i64 @ptxfix_span(i8* %text, i8* %set, i1 %is_inside) {
entry:
  %size = call i64 @ptxfix_strlen(i8* %set)
  br label %scan
scan:
  %i = phi i64 [ 0, %entry ], [ %next, %scan ]
  %at = getelementptr i8, i8* %text, i64 %i
  %byte = load i8, i8* %at, align 1
  %index = call i64 @ptxfix_index_of(i8* %set, i8 %byte, i64 %size)
  %is_member = icmp ne i64 %index, %size
  %differs = xor i1 %is_member, %is_inside
  %is_end = icmp eq i8 %byte, 0
  %stops = or i1 %differs, %is_end
  %next = add i64 %i, 1
  br i1 %stops, label %done, label %scan
done:
  ret i64 %i
}

define internal i64 @ptxfix_strspn(i8* %text, i8* %set) {
  %length = call i64 @ptxfix_span(i8* %text, i8* %set, i1 true)
  ret i64 %length
}

define internal i64 @ptxfix_strcspn(i8* %text, i8* %set) {
  %length = call i64 @ptxfix_span(i8* %text, i8* %set, i1 false)
  ret i64 %length
}

define internal i8* @ptxfix_strpbrk(i8* %text, i8* %set) {
  %length = call i64 @ptxfix_strcspn(i8* %text, i8* %set)
  %at = getelementptr i8, i8* %text, i64 %length
  %byte = load i8, i8* %at, align 1
  %is_end = icmp eq i8 %byte, 0
  %found = select i1 %is_end, i8* null, i8* %at
  ret i8* %found
}

define internal i8* @ptxfix_strndup(i8* %text, i64 %limit) {
entry:
  %length = call i64 @ptxfix_strnlen(i8* %text, i64 %limit)
  %size = add i64 %length, 1
  %block = call i8* @malloc(i64 %size)
  %is_null = icmp eq i8* %block, null
  br i1 %is_null, label %done, label %copy
copy:
  store i8 0, i8* %block, align 1
  %same = call i8* @ptxfix_strncat(i8* %block, i8* %text, i64 %length)
  br label %done
done:
  ret i8* %block
}

define internal i8* @ptxfix_strdup(i8* %text) {
  %copy = call i8* @ptxfix_strndup(i8* %text, i64 -1)
  ret i8* %copy
}
