; Between double and the 16 bytes in which a host keeps a long double.
; Both wide formats have a sign, then 15 bits of exponent with a bias of 16383.

declare i64 @llvm.ctlz.i64(i64, i1)

; Rounds to the nearest double. `head` is the sign and the exponent, and `digits` starts with the leading one.
define internal double @ptxfix_narrowed(i64 %head, i64 %digits) {
entry:
  %field = and i64 %head, 32767
  %is_special = icmp eq i64 %field, 32767
  %fraction = shl i64 %digits, 1
  %is_nan = icmp ne i64 %fraction, 0
  %special = select i1 %is_nan, i64 u0x7FF8000000000000, i64 u0x7FF0000000000000
  %exponent = sub i64 %field, 15360
  %overflows = icmp sgt i64 %exponent, 2046
  %vanishes = icmp slt i64 %exponent, -52
  %too_large = select i1 %is_special, i64 %special, i64 u0x7FF0000000000000
  %extreme = select i1 %overflows, i64 %too_large, i64 0
  %is_extreme = or i1 %overflows, %vanishes
  br i1 %is_extreme, label %done, label %round
round:
  ; A subnormal result loses more than the 11 bits that a normal one does.
  %is_subnormal = icmp slt i64 %exponent, 1
  %floor = select i1 %is_subnormal, i64 1, i64 %exponent
  %deficit = sub i64 %floor, %exponent
  %to_half = add i64 %deficit, 10
  %halves = lshr i64 %digits, %to_half
  %restored = shl i64 %halves, %to_half
  %kept = lshr i64 %halves, 1
  %is_inexact = icmp ne i64 %restored, %digits
  %sticky = zext i1 %is_inexact to i64
  %breaks_tie = or i64 %sticky, %kept
  %passes_half = and i64 %halves, %breaks_tie
  %up = and i64 %passes_half, 1
  %rounded = add i64 %kept, %up
  ; The leading one, and any carry, add to the exponent.
  %below = sub i64 %floor, 1
  %placed = shl i64 %below, 52
  %sum = add i64 %placed, %rounded
  br label %done
done:
  %size = phi i64 [ %extreme, %entry ], [ %sum, %round ]
  %sign = lshr i64 %head, 15
  %sign_bit = shl i64 %sign, 63
  %bits = or i64 %size, %sign_bit
  %value = bitcast i64 %bits to double
  ret double %value
}

; The x87 format: 64 digits with their leading one, then the head, then padding.
define internal double @ptxfix_from_f80(i128 %stored) {
  %digits = trunc i128 %stored to i64
  %shifted = lshr i128 %stored, 64
  %head = trunc i128 %shifted to i64
  %value = call double @ptxfix_narrowed(i64 %head, i64 %digits)
  ret double %value
}

define internal i128 @ptxfix_to_f80(double %x) {
  %bits = bitcast double %x to i64
  %top = lshr i64 %bits, 52
  %field = and i64 %top, 2047
  %fraction = and i64 %bits, u0x000FFFFFFFFFFFFF
  %is_subnormal = icmp eq i64 %field, 0
  %with_one = or i64 %fraction, u0x0010000000000000
  %doubled = shl i64 %fraction, 1
  %significand = select i1 %is_subnormal, i64 %doubled, i64 %with_one
  %zeros = call i64 @llvm.ctlz.i64(i64 %significand, i1 false)
  %shift = and i64 %zeros, 63
  %digits = shl i64 %significand, %shift
  ; The biases differ by 15360, and a normal number has 11 zeros in front.
  %biased = add i64 %field, 15371
  %finite = sub i64 %biased, %zeros
  %is_zero = icmp eq i64 %significand, 0
  %is_special = icmp eq i64 %field, 2047
  %ordinary = select i1 %is_zero, i64 0, i64 %finite
  %exponent = select i1 %is_special, i64 32767, i64 %ordinary
  %sign = lshr i64 %bits, 63
  %sign_bit = shl i64 %sign, 15
  %head = or i64 %exponent, %sign_bit
  %wide_head = zext i64 %head to i128
  %placed = shl i128 %wide_head, 64
  %wide_digits = zext i64 %digits to i128
  %stored = or i128 %placed, %wide_digits
  ret i128 %stored
}

; The quadruple format: 112 digits after a leading one that is not stored, then the head.
define internal double @ptxfix_from_f128(i128 %stored) {
  %shifted = lshr i128 %stored, 112
  %head = trunc i128 %shifted to i64
  %upper = lshr i128 %stored, 49
  %fraction = trunc i128 %upper to i64
  %lower = shl i128 %stored, 79
  %is_inexact = icmp ne i128 %lower, 0
  %sticky = zext i1 %is_inexact to i64
  %with_one = or i64 %fraction, u0x8000000000000000
  %digits = or i64 %with_one, %sticky
  %value = call double @ptxfix_narrowed(i64 %head, i64 %digits)
  ret double %value
}

define internal i128 @ptxfix_to_f128(double %x) {
  %extended = call i128 @ptxfix_to_f80(double %x)
  %head = lshr i128 %extended, 64
  %placed_head = shl i128 %head, 112
  %fraction = and i128 %extended, u0x7FFFFFFFFFFFFFFF
  %placed_fraction = shl i128 %fraction, 49
  %stored = or i128 %placed_head, %placed_fraction
  ret i128 %stored
}
