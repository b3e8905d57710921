; PASSES: sink

; The load stays above the store that may change it.
; CHECK: load i16
; CHECK-NEXT: store i16
; CHECK-NEXT: br i1
; CHECK-NEXT: b1:
; CHECK-NEXT: mul i16
define i16 @rare(ptr %p, ptr %q, i1 %c) {
  %v = load i16, ptr %p
  %square = mul i16 %v, %v
  store i16 0, ptr %q
  br i1 %c, label %yes, label %no
yes:
  ret i16 %square
no:
  ret i16 0
}
