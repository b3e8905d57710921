; PASSES: unroll-fully simplify dead-code cfg

; CHECK: @three
; CHECK-NEXT: b0:
; CHECK-NEXT: store volatile i16 0
; CHECK-NEXT: store volatile i16 1
; CHECK-NEXT: store volatile i16 2
; CHECK-NEXT: ret i16 3
define i16 @three(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  store volatile i16 %i, ptr %p
  %next = add nsw i16 %i, 1
  %more = icmp slt i16 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret i16 %next
}

; CHECK: @many
; CHECK: phi
define void @many(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  store volatile i16 %i, ptr %p
  %next = add nsw i16 %i, 1
  %more = icmp slt i16 %next, 300
  br i1 %more, label %loop, label %done
done:
  ret void
}
