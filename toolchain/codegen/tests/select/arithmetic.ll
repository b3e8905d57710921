; CHECK: times_ten:
; CHECK-NOT: MUL
; CHECK: RET
define i32 @times_ten(i32 %x) {
  %r = mul i32 %x, 10
  ret i32 %r
}

; CHECK: tenth:
; CHECK-NEXT: MULH A,
; CHECK-NEXT: SHR A, #3
; CHECK-NEXT: RET
define i16 @tenth(i16 %x) {
  %r = udiv i16 %x, 10
  ret i16 %r
}

; CHECK: add_wide:
; CHECK-NEXT: ADD AB, XY
; CHECK-NEXT: ADC CD, IJ
; CHECK-NEXT: RET
define i64 @add_wide(i64 %a, i64 %b) {
  %r = add i64 %a, %b
  ret i64 %r
}

; CHECK: full_product:
; CHECK-NOT: ADD
; CHECK: MULHS
; CHECK-NOT: ADD
; CHECK: RET
define i64 @full_product(i32 %a, i32 %b) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %r = mul i64 %x, %y
  ret i64 %r
}

; CHECK: high_half:
; CHECK-NEXT: MOV A, B
; CHECK-NEXT: RET
define i16 @high_half(i32 %x) {
  %shifted = lshr i32 %x, 16
  %r = trunc i32 %shifted to i16
  ret i16 %r
}

; CHECK: smaller:
; CHECK-NEXT: CMP A, B
; CHECK-NEXT: CMOVGE A, B
; CHECK-NEXT: RET
define i16 @smaller(i16 %a, i16 %b) {
  %less = icmp slt i16 %a, %b
  %r = select i1 %less, i16 %a, i16 %b
  ret i16 %r
}

; CHECK: float_sum:
; CHECK-NEXT: JMP @__addsf3
define float @float_sum(float %a, float %b) {
  %r = fadd float %a, %b
  ret float %r
}
