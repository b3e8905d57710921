; PASSES: tail-recursion

; CHECK: @factorial
; CHECK: phi i16 [ %a0, %b0 ]
; CHECK-NEXT: phi i16 [ 1, %b0 ]
; CHECK-NOT: call
define i16 @factorial(i16 %n) {
  %end = icmp eq i16 %n, 0
  br i1 %end, label %one, label %more
one:
  ret i16 1
more:
  %less = sub i16 %n, 1
  %rest = call i16 @factorial(i16 %less)
  %r = mul i16 %rest, %n
  ret i16 %r
}

; Each level needs a slot of its own.
; CHECK: @chain
; CHECK: call void @chain
define void @chain(ptr %parent) {
  %link = alloca ptr
  store ptr %parent, ptr %link
  call void @chain(ptr %link)
  ret void
}
