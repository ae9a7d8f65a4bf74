; Complex arithmetic and complex.h, with the infinities, NaNs and signed zeros of C's Annex G.
; 0x7FF0000000000000 is infinity.

declare double @llvm.fabs.f64(double)
declare double @llvm.copysign.f64(double, double)
declare double @llvm.maxnum.f64(double, double)
declare double @llvm.minnum.f64(double, double)
declare double @llvm.sqrt.f64(double)
declare double @llvm.fma.f64(double, double, double)
declare double @__nv_hypot(double, double)
declare double @__nv_atan2(double, double)
declare double @__nv_exp(double)
declare double @__nv_log(double)
declare double @__nv_log1p(double)
declare double @__nv_sin(double)
declare double @__nv_cos(double)
declare double @__nv_sinh(double)
declare double @__nv_cosh(double)

define internal { double, double } @ptxfix_complex(double %re, double %im) {
  %half = insertvalue { double, double } undef, double %re, 0
  %both = insertvalue { double, double } %half, double %im, 1
  ret { double, double } %both
}

; The size of the larger part. A NaN does not count.
define internal double @ptxfix_larger(double %x, double %y) {
  %size_x = call double @llvm.fabs.f64(double %x)
  %size_y = call double @llvm.fabs.f64(double %y)
  %larger = call double @llvm.maxnum.f64(double %size_x, double %size_y)
  ret double %larger
}

define internal i1 @ptxfix_is_infinite(double %x, double %y) {
  %larger = call double @ptxfix_larger(double %x, double %y)
  %is_infinite = fcmp oeq double %larger, 0x7FF0000000000000
  ret i1 %is_infinite
}

; A part's share in the direction of its number: of an infinite number, 1 or 0, and else itself, with 0 for a NaN.
define internal double @ptxfix_direction(double %part, double %other) {
  %is_infinite = call i1 @ptxfix_is_infinite(double %part, double %other)
  %size = call double @llvm.fabs.f64(double %part)
  %leads = fcmp oeq double %size, 0x7FF0000000000000
  %unit = select i1 %leads, double 1.0, double 0.0
  %plain = call double @llvm.maxnum.f64(double %size, double 0.0)
  %share = select i1 %is_infinite, double %unit, double %plain
  %signed = call double @llvm.copysign.f64(double %share, double %part)
  ret double %signed
}

; (a + bi)(c + di) by the schoolbook, times a real factor.
define internal { double, double } @ptxfix_product(double %a, double %b, double %c, double %d, double %factor) {
  %ac = fmul double %a, %c
  %bd = fmul double %b, %d
  %ad = fmul double %a, %d
  %bc = fmul double %b, %c
  %x = fsub double %ac, %bd
  %y = fadd double %ad, %bc
  %re = fmul double %x, %factor
  %im = fmul double %y, %factor
  %z = call { double, double } @ptxfix_complex(double %re, double %im)
  ret { double, double } %z
}

; The same of the two numbers' directions.
define internal { double, double } @ptxfix_limit(double %a, double %b, double %c, double %d, double %factor) {
  %p = call double @ptxfix_direction(double %a, double %b)
  %q = call double @ptxfix_direction(double %b, double %a)
  %r = call double @ptxfix_direction(double %c, double %d)
  %s = call double @ptxfix_direction(double %d, double %c)
  %z = call { double, double } @ptxfix_product(double %p, double %q, double %r, double %s, double %factor)
  ret { double, double } %z
}

define internal i1 @ptxfix_is_lost({ double, double } %z) {
  %re = extractvalue { double, double } %z, 0
  %im = extractvalue { double, double } %z, 1
  %larger = call double @ptxfix_larger(double %re, double %im)
  %is_lost = fcmp uno double %larger, 0.0
  ret i1 %is_lost
}

; Where both parts come out as NaN, an infinite factor or an overflow still means an infinite product.
define internal { double, double } @ptxfix_cmul(double %a, double %b, double %c, double %d) {
entry:
  %z = call { double, double } @ptxfix_product(double %a, double %b, double %c, double %d, double 1.0)
  %is_lost = call i1 @ptxfix_is_lost({ double, double } %z)
  br i1 %is_lost, label %examine, label %done
examine:
  %left = call double @ptxfix_larger(double %a, double %b)
  %right = call double @ptxfix_larger(double %c, double %d)
  %either = call double @ptxfix_larger(double %left, double %right)
  %both = fmul double %left, %right
  %is_infinite = call i1 @ptxfix_is_infinite(double %either, double %both)
  br i1 %is_infinite, label %recover, label %done
recover:
  %limit = call { double, double } @ptxfix_limit(double %a, double %b, double %c, double %d, double 0x7FF0000000000000)
  ret { double, double } %limit
done:
  ret { double, double } %z
}

; The binary exponent of the larger part, kept within -1022 to 1022.
define internal i64 @ptxfix_exponent(double %x, double %y) {
  %larger = call double @ptxfix_larger(double %x, double %y)
  %raised = call double @llvm.maxnum.f64(double %larger, double 0x0010000000000000)
  %kept = call double @llvm.minnum.f64(double %raised, double 0x7FD0000000000000)
  %bits = bitcast double %kept to i64
  %field = lshr i64 %bits, 52
  %exponent = sub i64 %field, 1023
  ret i64 %exponent
}

; x / 2^n for n within -2044 to 2044, in two steps so that each factor is a normal number.
define internal double @ptxfix_halved(double %x, i64 %n) {
  %first = ashr i64 %n, 1
  %second = sub i64 %n, %first
  %first_field = sub i64 1023, %first
  %second_field = sub i64 1023, %second
  %first_bits = shl i64 %first_field, 52
  %second_bits = shl i64 %second_field, 52
  %first_factor = bitcast i64 %first_bits to double
  %second_factor = bitcast i64 %second_bits to double
  %partly = fmul double %x, %first_factor
  %wholly = fmul double %partly, %second_factor
  ret double %wholly
}

; Brings both numbers near 1 first, so that only the quotient itself can overflow or vanish.
define internal { double, double } @ptxfix_cdiv(double %a, double %b, double %c, double %d) {
entry:
  %above = call i64 @ptxfix_exponent(double %a, double %b)
  %below = call i64 @ptxfix_exponent(double %c, double %d)
  %minus_d = fneg double %d
  %p = call double @ptxfix_halved(double %a, i64 %above)
  %q = call double @ptxfix_halved(double %b, i64 %above)
  %r = call double @ptxfix_halved(double %c, i64 %below)
  %s = call double @ptxfix_halved(double %minus_d, i64 %below)
  %rr = fmul double %r, %r
  %norm = call double @llvm.fma.f64(double %s, double %s, double %rr)
  %product = call { double, double } @ptxfix_product(double %p, double %q, double %r, double %s, double 1.0)
  %x = extractvalue { double, double } %product, 0
  %y = extractvalue { double, double } %product, 1
  %near_re = fdiv double %x, %norm
  %near_im = fdiv double %y, %norm
  %shift = sub i64 %below, %above
  %re = call double @ptxfix_halved(double %near_re, i64 %shift)
  %im = call double @ptxfix_halved(double %near_im, i64 %shift)
  %z = call { double, double } @ptxfix_complex(double %re, double %im)
  %is_lost = call i1 @ptxfix_is_lost({ double, double } %z)
  br i1 %is_lost, label %examine, label %done
examine:
  %is_by_zero = fcmp oeq double %norm, 0.0
  br i1 %is_by_zero, label %by_zero, label %with_infinity
by_zero:
  %infinity = call double @llvm.copysign.f64(double 0x7FF0000000000000, double %c)
  %pole_re = fmul double %a, %infinity
  %pole_im = fmul double %b, %infinity
  %pole = call { double, double } @ptxfix_complex(double %pole_re, double %pole_im)
  ret { double, double } %pole
with_infinity:
  ; Infinite over finite is infinite, and finite over infinite is zero.
  %upper_norm = call double @llvm.fma.f64(double %p, double %p, double %q)
  %upper_size = call double @llvm.fabs.f64(double %upper_norm)
  %is_upper_finite = fcmp olt double %upper_size, 0x7FF0000000000000
  %is_lower_finite = fcmp olt double %norm, 0x7FF0000000000000
  %is_upper_infinite = call i1 @ptxfix_is_infinite(double %a, double %b)
  %is_lower_infinite = call i1 @ptxfix_is_infinite(double %c, double %d)
  %grows = and i1 %is_upper_infinite, %is_lower_finite
  %shrinks = and i1 %is_upper_finite, %is_lower_infinite
  %has_limit = or i1 %grows, %shrinks
  br i1 %has_limit, label %recover, label %done
recover:
  %factor = select i1 %grows, double 0x7FF0000000000000, double 0.0
  %limit = call { double, double } @ptxfix_limit(double %p, double %q, double %r, double %s, double %factor)
  ret { double, double } %limit
done:
  ret { double, double } %z
}

define internal double @ptxfix_creal(double %x, double %y) {
  ret double %x
}

define internal double @ptxfix_cimag(double %x, double %y) {
  ret double %y
}

define internal { double, double } @ptxfix_conj(double %x, double %y) {
  %minus_y = fneg double %y
  %z = call { double, double } @ptxfix_complex(double %x, double %minus_y)
  ret { double, double } %z
}

define internal { double, double } @ptxfix_cproj(double %x, double %y) {
  %is_infinite = call i1 @ptxfix_is_infinite(double %x, double %y)
  %zero = call double @llvm.copysign.f64(double 0.0, double %y)
  %re = select i1 %is_infinite, double 0x7FF0000000000000, double %x
  %im = select i1 %is_infinite, double %zero, double %y
  %z = call { double, double } @ptxfix_complex(double %re, double %im)
  ret { double, double } %z
}

define internal double @ptxfix_cabs(double %x, double %y) {
  %size = call double @__nv_hypot(double %x, double %y)
  ret double %size
}

define internal double @ptxfix_carg(double %x, double %y) {
  %angle = call double @__nv_atan2(double %y, double %x)
  ret double %angle
}

; The root of the larger part comes from the modulus, and the other from it, so nothing cancels.
define internal { double, double } @ptxfix_csqrt(double %x, double %y) {
  %exponent = call i64 @ptxfix_exponent(double %x, double %y)
  %even = and i64 %exponent, -2
  %size_x = call double @llvm.fabs.f64(double %x)
  %size_y = call double @llvm.fabs.f64(double %y)
  %p = call double @ptxfix_halved(double %size_x, i64 %even)
  %q = call double @ptxfix_halved(double %size_y, i64 %even)
  %modulus = call double @__nv_hypot(double %p, double %q)
  %sum = fadd double %p, %modulus
  %mean = fmul double %sum, 0.5
  %root = call double @llvm.sqrt.f64(double %mean)
  %back = sdiv i64 %even, -2
  %major = call double @ptxfix_halved(double %root, i64 %back)
  %twice = fmul double %major, 2.0
  %is_zero = fcmp oeq double %major, 0.0
  %ratio = fdiv double %size_y, %twice
  %minor = select i1 %is_zero, double 0.0, double %ratio
  %is_left = fcmp olt double %x, 0.0
  %finite_re = select i1 %is_left, double %minor, double %major
  %finite_im = select i1 %is_left, double %major, double %minor
  %is_vertical = fcmp oeq double %size_y, 0x7FF0000000000000
  %re = select i1 %is_vertical, double %size_y, double %finite_re
  %size_im = select i1 %is_vertical, double %size_y, double %finite_im
  %im = call double @llvm.copysign.f64(double %size_im, double %y)
  %z = call { double, double } @ptxfix_complex(double %re, double %im)
  ret { double, double } %z
}

; Near the unit circle the real part comes from x^2 + y^2 - 1. Elsewhere the exponent is taken out first.
define internal { double, double } @ptxfix_clog(double %x, double %y) {
entry:
  %angle = call double @__nv_atan2(double %y, double %x)
  %larger = call double @ptxfix_larger(double %x, double %y)
  %is_not_small = fcmp ogt double %larger, 0.5
  %is_not_large = fcmp olt double %larger, 2.0
  %is_near = and i1 %is_not_small, %is_not_large
  br i1 %is_near, label %near, label %far
near:
  %size_x = call double @llvm.fabs.f64(double %x)
  %is_x_larger = fcmp oeq double %size_x, %larger
  %smaller = select i1 %is_x_larger, double %y, double %x
  %partly = call double @llvm.fma.f64(double %larger, double %larger, double -1.0)
  %excess = call double @llvm.fma.f64(double %smaller, double %smaller, double %partly)
  %doubled = call double @__nv_log1p(double %excess)
  %near_re = fmul double %doubled, 0.5
  br label %done
far:
  %exponent = call i64 @ptxfix_exponent(double %x, double %y)
  %p = call double @ptxfix_halved(double %x, i64 %exponent)
  %q = call double @ptxfix_halved(double %y, i64 %exponent)
  %modulus = call double @__nv_hypot(double %p, double %q)
  %rest = call double @__nv_log(double %modulus)
  %twos = sitofp i64 %exponent to double
  ; The constant is log(2).
  %far_re = call double @llvm.fma.f64(double %twos, double 0x3FE62E42FEFA39EF, double %rest)
  br label %done
done:
  %re = phi double [ %near_re, %near ], [ %far_re, %far ]
  %z = call { double, double } @ptxfix_complex(double %re, double %angle)
  ret { double, double } %z
}

; growth * wave, where growth is exp(x) * share once x is large. That may overflow alone, and not in the product.
; A factor of zero gives zero whatever the other is.
define internal double @ptxfix_grown(double %growth, double %x, double %share, double %wave) {
entry:
  %is_still = fcmp oeq double %growth, 0.0
  %is_flat = fcmp oeq double %wave, 0.0
  %is_zero = or i1 %is_still, %is_flat
  br i1 %is_zero, label %zero, label %test
test:
  %is_large = fcmp ogt double %x, 700.0
  br i1 %is_large, label %large, label %plain
plain:
  %product = fmul double %growth, %wave
  ret double %product
large:
  %quarter = fmul double %x, 0.25
  %root = call double @__nv_exp(double %quarter)
  %signed_share = call double @llvm.copysign.f64(double %share, double %growth)
  %first = fmul double %root, %signed_share
  %with_wave = fmul double %first, %wave
  %second = fmul double %with_wave, %root
  %third = fmul double %second, %root
  %fourth = fmul double %third, %root
  ret double %fourth
zero:
  %sign = call double @llvm.copysign.f64(double 1.0, double %growth)
  %wave_zero = call double @llvm.copysign.f64(double 0.0, double %wave)
  %signed_zero = fmul double %sign, %wave_zero
  ret double %signed_zero
}

; (along * cos y, across * sin y), where both grow as exp(x) * share. An infinite x gives an infinite number
; even where y has no sine.
define internal { double, double } @ptxfix_turned(double %along, double %across, double %x, double %share, double %y) {
  %cos = call double @__nv_cos(double %y)
  %sin = call double @__nv_sin(double %y)
  %is_infinite = fcmp oeq double %x, 0x7FF0000000000000
  %has_no_angle = fcmp uno double %cos, 0.0
  %is_unbounded = and i1 %is_infinite, %has_no_angle
  %wave = select i1 %is_unbounded, double 1.0, double %cos
  %re = call double @ptxfix_grown(double %along, double %x, double %share, double %wave)
  %im = call double @ptxfix_grown(double %across, double %x, double %share, double %sin)
  %z = call { double, double } @ptxfix_complex(double %re, double %im)
  ret { double, double } %z
}

define internal { double, double } @ptxfix_cexp(double %x, double %y) {
  %plain = call double @__nv_exp(double %x)
  ; An underflow is no true zero, so it does not hide that y has no sine.
  %is_finite = fcmp ogt double %x, 0xFFF0000000000000
  %nan_or_zero = fsub double %y, %y
  %marked = fadd double %plain, %nan_or_zero
  %is_negative = fcmp olt double %x, 0.0
  %may_underflow = and i1 %is_finite, %is_negative
  %growth = select i1 %may_underflow, double %marked, double %plain
  %z = call { double, double } @ptxfix_turned(double %growth, double %growth, double %x, double 1.0, double %y)
  ret { double, double } %z
}

define internal { double, double } @ptxfix_cpow(double %a, double %b, double %c, double %d) {
  %log = call { double, double } @ptxfix_clog(double %a, double %b)
  %p = extractvalue { double, double } %log, 0
  %q = extractvalue { double, double } %log, 1
  %product = call { double, double } @ptxfix_cmul(double %c, double %d, double %p, double %q)
  %x = extractvalue { double, double } %product, 0
  %y = extractvalue { double, double } %product, 1
  %z = call { double, double } @ptxfix_cexp(double %x, double %y)
  ret { double, double } %z
}

define internal { double, double } @ptxfix_csinh(double %x, double %y) {
  %sinh = call double @__nv_sinh(double %x)
  %cosh = call double @__nv_cosh(double %x)
  %size = call double @llvm.fabs.f64(double %x)
  %z = call { double, double } @ptxfix_turned(double %sinh, double %cosh, double %size, double 0.5, double %y)
  ret { double, double } %z
}

define internal { double, double } @ptxfix_ccosh(double %x, double %y) {
  %sinh = call double @__nv_sinh(double %x)
  %cosh = call double @__nv_cosh(double %x)
  %size = call double @llvm.fabs.f64(double %x)
  %z = call { double, double } @ptxfix_turned(double %cosh, double %sinh, double %size, double 0.5, double %y)
  ret { double, double } %z
}

; (sinh x cosh x, sin y cos y) / (sinh^2 x + cos^2 y). Past 20, the real part is 1 to within rounding.
define internal { double, double } @ptxfix_ctanh(double %x, double %y) {
entry:
  %cos = call double @__nv_cos(double %y)
  %sin = call double @__nv_sin(double %y)
  %wave = fmul double %sin, %cos
  %size = call double @llvm.fabs.f64(double %x)
  %is_far = fcmp ogt double %size, 20.0
  br i1 %is_far, label %far, label %near
near:
  %sinh = call double @__nv_sinh(double %x)
  %cosh = call double @__nv_cosh(double %x)
  %growth = fmul double %sinh, %cosh
  %cos_squared = fmul double %cos, %cos
  %norm = call double @llvm.fma.f64(double %sinh, double %sinh, double %cos_squared)
  %near_re = fdiv double %growth, %norm
  %near_im = fdiv double %wave, %norm
  br label %done
far:
  %is_infinite = fcmp oeq double %size, 0x7FF0000000000000
  %has_angle = fcmp ord double %cos, 0.0
  %has_limit = or i1 %is_infinite, %has_angle
  %unit = call double @llvm.copysign.f64(double 1.0, double %x)
  %far_re = select i1 %has_limit, double %unit, double %cos
  %minus_size = fneg double %size
  %decay = call double @__nv_exp(double %minus_size)
  %twice = fmul double %decay, 2.0
  %partly = fmul double %wave, %twice
  %wholly = fmul double %partly, %twice
  %zero = call double @llvm.copysign.f64(double 0.0, double %wave)
  %far_im = select i1 %is_infinite, double %zero, double %wholly
  br label %done
done:
  %found_re = phi double [ %near_re, %near ], [ %far_re, %far ]
  %found_im = phi double [ %near_im, %near ], [ %far_im, %far ]
  %is_imaginary = fcmp oeq double %x, 0.0
  %is_real = fcmp oeq double %y, 0.0
  %re = select i1 %is_imaginary, double %x, double %found_re
  %im = select i1 %is_real, double %y, double %found_im
  %z = call { double, double } @ptxfix_complex(double %re, double %im)
  ret { double, double } %z
}

define internal { double, double } @ptxfix_swapped({ double, double } %z) {
  %re = extractvalue { double, double } %z, 0
  %im = extractvalue { double, double } %z, 1
  %swapped = call { double, double } @ptxfix_complex(double %im, double %re)
  ret { double, double } %swapped
}

; sin(x + yi) is sinh(y + xi) with its parts swapped, and so is tan of tanh.
define internal { double, double } @ptxfix_csin(double %x, double %y) {
  %turned = call { double, double } @ptxfix_csinh(double %y, double %x)
  %z = call { double, double } @ptxfix_swapped({ double, double } %turned)
  ret { double, double } %z
}

define internal { double, double } @ptxfix_ctan(double %x, double %y) {
  %turned = call { double, double } @ptxfix_ctanh(double %y, double %x)
  %z = call { double, double } @ptxfix_swapped({ double, double } %turned)
  ret { double, double } %z
}

define internal { double, double } @ptxfix_ccos(double %x, double %y) {
  %minus_y = fneg double %y
  %z = call { double, double } @ptxfix_ccosh(double %minus_y, double %x)
  ret { double, double } %z
}
