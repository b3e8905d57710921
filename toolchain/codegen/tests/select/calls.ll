declare void @outside()

define internal i16 @leaf(i16 %x) noinline {
  %r = xor i16 %x, 5
  ret i16 %r
}

; The private callee writes only A, so nothing needs saving.
; CHECK: knows_its_callee:
; CHECK-NEXT: CALL @leaf
; CHECK-NEXT: ADD A, B
; CHECK-NEXT: RET
define i16 @knows_its_callee(i16 %a, i16 %b) {
  %x = call i16 @leaf(i16 %a)
  %r = add i16 %x, %b
  ret i16 %r
}

; CHECK: returns_early:
; CHECK-NEXT: CMP A, #0
; CHECK-NEXT: JZ
; CHECK-NEXT: PUSH KT
define i16 @returns_early(i16 %n) {
entry:
  %zero = icmp eq i16 %n, 0
  br i1 %zero, label %done, label %work
work:
  call void @outside()
  br label %done
done:
  ret i16 %n
}

; CHECK: tail_call:
; CHECK-NEXT: JMP AB
define void @tail_call(ptr %function) {
  call void %function()
  ret void
}

declare void @fail(i16) noreturn

; The path that needs a register across a call never comes back, so nothing is saved for it.
; CHECK: guard:
; CHECK-NOT: PUSH
; CHECK: .size guard
define void @guard(i16 %n) {
entry:
  %bad = icmp sgt i16 %n, 9
  br i1 %bad, label %report, label %done
report:
  call void @outside()
  call void @fail(i16 %n)
  unreachable
done:
  ret void
}
