; PASSES: dead-code

declare i16 @pure(i16) willreturn memory(read)
declare i16 @unknown(i16)

; CHECK: @unused
; CHECK-NEXT: b0:
; CHECK-NEXT: load volatile
; CHECK-NEXT: call i16 @unknown
; CHECK-NOT: phi
; CHECK-NOT: add
define void @unused(ptr %p) {
entry:
  %a = load i16, ptr %p
  %b = load volatile i16, ptr %p
  %c = call i16 @pure(i16 %a)
  %d = call i16 @unknown(i16 1)
  br label %loop
loop:
  %i = phi i16 [ %c, %entry ], [ %next, %loop ]
  %next = add i16 %i, 1
  br label %loop
}
