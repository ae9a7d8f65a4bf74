; What compiler-rt does for 128-bit integers.

declare i64 @llvm.ctlz.i64(i64, i1)
declare double @llvm.fabs.f64(double)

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

define internal i128 @ptxfix_urem128(i128 %dividend, i128 %divisor) {
  %quotient = call i128 @ptxfix_udiv128(i128 %dividend, i128 %divisor)
  %taken = mul i128 %quotient, %divisor
  %rest = sub i128 %dividend, %taken
  ret i128 %rest
}

; Negates `x` where `sign` is negative.
define internal i128 @ptxfix_times_sign(i128 %x, i128 %sign) {
  %is_negative = icmp slt i128 %sign, 0
  %negated = sub i128 0, %x
  %signed = select i1 %is_negative, i128 %negated, i128 %x
  ret i128 %signed
}

define internal i128 @ptxfix_sdiv128(i128 %dividend, i128 %divisor) {
  %a = call i128 @ptxfix_times_sign(i128 %dividend, i128 %dividend)
  %b = call i128 @ptxfix_times_sign(i128 %divisor, i128 %divisor)
  %size = call i128 @ptxfix_udiv128(i128 %a, i128 %b)
  %sign = xor i128 %dividend, %divisor
  %quotient = call i128 @ptxfix_times_sign(i128 %size, i128 %sign)
  ret i128 %quotient
}

define internal i128 @ptxfix_srem128(i128 %dividend, i128 %divisor) {
  %quotient = call i128 @ptxfix_sdiv128(i128 %dividend, i128 %divisor)
  %taken = mul i128 %quotient, %divisor
  %rest = sub i128 %dividend, %taken
  ret i128 %rest
}

; The product overflows if the sizes multiply to more than the largest value of its sign.
define internal { i128, i1 } @ptxfix_smul_overflow128(i128 %x, i128 %y) {
  %a = call i128 @ptxfix_times_sign(i128 %x, i128 %x)
  %b = call i128 @ptxfix_times_sign(i128 %y, i128 %y)
  %sign = xor i128 %x, %y
  %one_if_negative = lshr i128 %sign, 127
  %largest = add i128 %one_if_negative, 170141183460469231731687303715884105727
  %is_zero = icmp eq i128 %b, 0
  %divisor = select i1 %is_zero, i128 %largest, i128 %b
  %room = call i128 @ptxfix_udiv128(i128 %largest, i128 %divisor)
  %exceeds = icmp ugt i128 %a, %room
  %overflows = select i1 %is_zero, i1 false, i1 %exceeds
  %product = mul i128 %x, %y
  %half = insertvalue { i128, i1 } undef, i128 %product, 0
  %both = insertvalue { i128, i1 } %half, i1 %overflows, 1
  ret { i128, i1 } %both
}

; The leading 64 bits, and the power of two that they stand for. Their last bit is set if any is
; cut off, so that they round as the whole number does.
define internal { i64, double } @ptxfix_leading_bits(i128 %x) {
  %length = call i32 @ptxfix_bit_length(i128 %x)
  %is_long = icmp ugt i32 %length, 64
  %excess = sub i32 %length, 64
  %cut = select i1 %is_long, i32 %excess, i32 0
  %shift = zext i32 %cut to i128
  %kept = lshr i128 %x, %shift
  %restored = shl i128 %kept, %shift
  %is_inexact = icmp ne i128 %restored, %x
  %sticky = zext i1 %is_inexact to i64
  %word = trunc i128 %kept to i64
  %bits = or i64 %word, %sticky
  %exponent = add i32 %cut, 1023
  %field = zext i32 %exponent to i64
  %placed = shl i64 %field, 52
  %scale = bitcast i64 %placed to double
  %half = insertvalue { i64, double } undef, i64 %bits, 0
  %both = insertvalue { i64, double } %half, double %scale, 1
  ret { i64, double } %both
}

define internal double @ptxfix_u128_to_f64(i128 %x) {
  %parts = call { i64, double } @ptxfix_leading_bits(i128 %x)
  %bits = extractvalue { i64, double } %parts, 0
  %scale = extractvalue { i64, double } %parts, 1
  %rounded = uitofp i64 %bits to double
  %value = fmul double %rounded, %scale
  ret double %value
}

define internal float @ptxfix_u128_to_f32(i128 %x) {
  %parts = call { i64, double } @ptxfix_leading_bits(i128 %x)
  %bits = extractvalue { i64, double } %parts, 0
  %wide_scale = extractvalue { i64, double } %parts, 1
  %scale = fptrunc double %wide_scale to float
  %rounded = uitofp i64 %bits to float
  %value = fmul float %rounded, %scale
  ret float %value
}

define internal double @ptxfix_s128_to_f64(i128 %x) {
  %size = call i128 @ptxfix_times_sign(i128 %x, i128 %x)
  %positive = call double @ptxfix_u128_to_f64(i128 %size)
  %negative = fneg double %positive
  %is_negative = icmp slt i128 %x, 0
  %value = select i1 %is_negative, double %negative, double %positive
  ret double %value
}

define internal float @ptxfix_s128_to_f32(i128 %x) {
  %size = call i128 @ptxfix_times_sign(i128 %x, i128 %x)
  %positive = call float @ptxfix_u128_to_f32(i128 %size)
  %negative = fneg float %positive
  %is_negative = icmp slt i128 %x, 0
  %value = select i1 %is_negative, float %negative, float %positive
  ret float %value
}

; Saturates, and gives 0 for a NaN. The constants are 2^128, 2^-64 and 2^64, so each step is exact.
define internal i128 @ptxfix_f64_to_u128(double %x) {
entry:
  %is_positive = fcmp oge double %x, 1.0
  %is_finite = fcmp olt double %x, 0x47F0000000000000
  %is_inside = and i1 %is_positive, %is_finite
  br i1 %is_inside, label %convert, label %saturate
convert:
  %scaled = fmul double %x, 0x3BF0000000000000
  %high = fptoui double %scaled to i64
  %whole = uitofp i64 %high to double
  %taken = fmul double %whole, 0x43F0000000000000
  %rest = fsub double %x, %taken
  %low = fptoui double %rest to i64
  %wide_high = zext i64 %high to i128
  %wide_low = zext i64 %low to i128
  %placed = shl i128 %wide_high, 64
  %value = or i128 %placed, %wide_low
  ret i128 %value
saturate:
  %bound = select i1 %is_positive, i128 -1, i128 0
  ret i128 %bound
}

; Saturates, and gives 0 for a NaN.
define internal i128 @ptxfix_f64_to_s128(double %x) {
  %absolute = call double @llvm.fabs.f64(double %x)
  %size = call i128 @ptxfix_f64_to_u128(double %absolute)
  %is_negative = fcmp olt double %x, 0.0
  %one_if_negative = zext i1 %is_negative to i128
  %largest = add i128 %one_if_negative, 170141183460469231731687303715884105727
  %exceeds = icmp ugt i128 %size, %largest
  %capped = select i1 %exceeds, i128 %largest, i128 %size
  %negated = sub i128 0, %capped
  %value = select i1 %is_negative, i128 %negated, i128 %capped
  ret i128 %value
}
