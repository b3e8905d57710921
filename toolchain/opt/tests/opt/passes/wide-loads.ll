; PASSES: wide-loads dead-code

; CHECK: @little
; CHECK-NEXT: b0:
; CHECK-NEXT: load i16, ptr %a0
; CHECK-NEXT: ret
define i16 @little(ptr %p) {
  %next = getelementptr i8, ptr %p, i32 1
  %low = load i8, ptr %p
  %high = load i8, ptr %next
  %a = zext i8 %low to i16
  %b = zext i8 %high to i16
  %up = shl i16 %b, 8
  %r = or i16 %up, %a
  ret i16 %r
}

; CHECK: @big
; CHECK-NEXT: b0:
; CHECK-NEXT: load i16, ptr %a0
; CHECK-NEXT: @llvm.bswap.i16
define i16 @big(ptr %p) {
  %next = getelementptr i8, ptr %p, i32 1
  %low = load i8, ptr %next
  %high = load i8, ptr %p
  %a = zext i8 %low to i16
  %b = zext i8 %high to i16
  %up = shl i16 %b, 8
  %r = or i16 %up, %a
  ret i16 %r
}

; CHECK: @written_between
; CHECK-NOT: load i16
define i16 @written_between(ptr %p) {
  %next = getelementptr i8, ptr %p, i32 1
  %low = load i8, ptr %p
  store i8 0, ptr %p
  %high = load i8, ptr %next
  %a = zext i8 %low to i16
  %b = zext i8 %high to i16
  %up = shl i16 %b, 8
  %r = or i16 %up, %a
  ret i16 %r
}
