; PASSES: unswitch dead-code cfg

; CHECK: @draw
; CHECK-NEXT: b0:
; CHECK-NEXT: icmp ne i16 %a1, 0
; CHECK-NOT: %a1
; CHECK: store volatile i16 1
; CHECK-NOT: %a1
; CHECK: store volatile i16 2
; CHECK-NOT: %a1
define void @draw(ptr %p, i16 %flipped, i16 %n) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %latch ]
  %flips = icmp ne i16 %flipped, 0
  br i1 %flips, label %yes, label %no
yes:
  store volatile i16 1, ptr %p
  br label %latch
no:
  store volatile i16 2, ptr %p
  br label %latch
latch:
  %next = add i16 %i, 1
  %more = icmp ult i16 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
