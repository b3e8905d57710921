; PASSES: globals simplify

@setting = internal global i16 42
@counter = internal global i16 0
@polled = internal global i16 0

; CHECK: define i16 @use
; CHECK-NEXT: b0:
; CHECK-NEXT: load volatile i16, ptr @polled
; CHECK-NEXT: ret i16 42
define i16 @use() {
  store i16 1, ptr @counter
  %polled = load volatile i16, ptr @polled
  %v = load i16, ptr @setting
  ret i16 %v
}
