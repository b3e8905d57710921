; PASSES: remainders simplify

; CHECK: udiv i16
; CHECK-NOT: udiv
; CHECK-NOT: urem
define i16 @both(i16 %a, i16 %b) {
  %r = urem i16 %a, %b
  %q = udiv i16 %a, %b
  %x = xor i16 %r, %q
  ret i16 %x
}
