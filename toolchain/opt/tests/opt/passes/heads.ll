; PASSES: heads

; The second arm's load comes after a store, so both loads stay.
; CHECK: lshr i16
; CHECK-NEXT: br i1
; CHECK-NEXT: b1:
; CHECK-NEXT: load i16
; CHECK-NOT: lshr
; CHECK: store i16
; CHECK-NEXT: load i16
define i16 @arms(i16 %x, ptr %p, i1 %c) {
  br i1 %c, label %yes, label %no
yes:
  %a = lshr i16 %x, 1
  %b = load i16, ptr %p
  %sum = add i16 %a, %b
  ret i16 %sum
no:
  %half = lshr i16 %x, 1
  store i16 %half, ptr %p
  %d = load i16, ptr %p
  ret i16 %d
}
