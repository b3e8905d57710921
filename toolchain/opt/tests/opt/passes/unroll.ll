; PASSES: unroll simplify dead-code cfg

; 39 trips are 13 times 3.
; CHECK: @factor
; CHECK: phi
; CHECK-NEXT: store volatile
; CHECK-NEXT: store volatile
; CHECK-NEXT: store volatile
; CHECK-NEXT: add {{.*}}, 3
define void @factor(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  store volatile i16 0, ptr %p
  %next = add nsw i16 %i, 1
  %more = icmp slt i16 %next, 39
  br i1 %more, label %loop, label %done
done:
  ret void
}
