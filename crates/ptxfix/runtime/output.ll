; Printing, through the driver's vprintf.

declare i32 @vprintf(i8*, i8*)

@ptxfix_line_format = private constant [4 x i8] c"%s\0A\00"
@ptxfix_text_format = private constant [3 x i8] c"%s\00"
@ptxfix_byte_format = private constant [3 x i8] c"%c\00"

; Prints one string by a format.
define internal i32 @ptxfix_print(i8* %format, i8* %text) {
  %slot = alloca i8*, align 8
  store i8* %text, i8** %slot, align 8
  %arguments = bitcast i8** %slot to i8*
  %count = call i32 @vprintf(i8* %format, i8* %arguments)
  ret i32 %count
}

define internal i32 @ptxfix_puts(i8* %text) {
  %format = bitcast [4 x i8]* @ptxfix_line_format to i8*
  %count = call i32 @ptxfix_print(i8* %format, i8* %text)
  ret i32 %count
}

define internal i32 @ptxfix_putchar(i32 %character) {
  %slot = alloca i32, align 8
  %byte = and i32 %character, 255
  store i32 %byte, i32* %slot, align 8
  %arguments = bitcast i32* %slot to i8*
  %format = bitcast [3 x i8]* @ptxfix_byte_format to i8*
  %count = call i32 @vprintf(i8* %format, i8* %arguments)
  ret i32 %byte
}

define internal i32 @ptxfix_fputs(i8* %text, i8* %stream) {
  %format = bitcast [3 x i8]* @ptxfix_text_format to i8*
  %count = call i32 @ptxfix_print(i8* %format, i8* %text)
  ret i32 %count
}

define internal i32 @ptxfix_fputc(i32 %character, i8* %stream) {
  %byte = call i32 @ptxfix_putchar(i32 %character)
  ret i32 %byte
}

; The bytes need not end in a zero, so they go one by one.
define internal i64 @ptxfix_fwrite(i8* %data, i64 %size, i64 %count, i8* %stream) {
entry:
  %total = mul i64 %size, %count
  %is_empty = icmp eq i64 %total, 0
  br i1 %is_empty, label %empty, label %print
print:
  %i = phi i64 [ 0, %entry ], [ %next, %print ]
  %at = getelementptr i8, i8* %data, i64 %i
  %byte = load i8, i8* %at, align 1
  %character = zext i8 %byte to i32
  %printed = call i32 @ptxfix_putchar(i32 %character)
  %next = add i64 %i, 1
  %is_done = icmp eq i64 %next, %total
  br i1 %is_done, label %done, label %print
done:
  ret i64 %count
empty:
  ret i64 0
}

; The driver prints its buffer when the host waits for the GPU.
define internal i32 @ptxfix_fflush(i8* %stream) {
  ret i32 0
}
