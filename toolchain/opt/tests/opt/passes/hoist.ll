; PASSES: hoist

@scale = internal global i16 0
@other = global i16 0

; The store through the pointer may change @other, and the division may be skipped.
; CHECK: @invariants
; CHECK-NEXT: b0:
; CHECK-NEXT: load i16, ptr @scale
; CHECK-NEXT: mul i16
; CHECK-NEXT: br label %b1
; CHECK: load i16, ptr @other
; CHECK: udiv
define void @invariants(ptr %p, i16 %n, i1 %c) {
entry:
  br label %loop
loop:
  %scale = load i16, ptr @scale
  %product = mul i16 %scale, %n
  %other = load i16, ptr @other
  br i1 %c, label %divide, label %loop
divide:
  %q = udiv i16 %product, %n
  store i16 %q, ptr %p
  br label %loop
}
