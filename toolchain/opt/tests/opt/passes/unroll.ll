; PASSES: unroll simplify dead-code cfg

; 25 trips are 5 times 5.
; CHECK: @factor
; CHECK: phi
; CHECK-NEXT: store volatile
; CHECK-NEXT: store volatile
; CHECK-NEXT: store volatile
; CHECK-NEXT: store volatile
; CHECK-NEXT: store volatile
; CHECK-NEXT: add {{.*}}, 5
define void @factor(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  store volatile i16 0, ptr %p
  %next = add nsw i16 %i, 1
  %more = icmp slt i16 %next, 25
  br i1 %more, label %loop, label %done
done:
  ret void
}

; With any number of trips, the first one to four run singly, and the rest in fours.
; CHECK: @any
; CHECK: and i16 {{.*}}, 3
; CHECK: add {{.*}}, -1
; CHECK: and i16 {{.*}}, -4
; CHECK: add i16 {{.*}}, -4
define void @any(ptr %p, i16 %n) {
entry:
  br label %loop
loop:
  %left = phi i16 [ %n, %entry ], [ %next, %loop ]
  store volatile i16 0, ptr %p
  %next = add i16 %left, -1
  %more = icmp ne i16 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}
