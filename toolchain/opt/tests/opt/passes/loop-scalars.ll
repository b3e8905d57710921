; PASSES: loop-scalars cfg

@total = global i16 0

; CHECK: @sum
; CHECK-NEXT: b0:
; CHECK-NEXT: load i16, ptr @total
; CHECK-NOT: @total
; CHECK: b2:
; CHECK-NEXT: store i16 {{.*}}, ptr @total
define void @sum(i16 %n) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  %old = load i16, ptr @total
  %new = add i16 %old, %i
  store i16 %new, ptr @total
  %next = add nsw i16 %i, 1
  %more = icmp slt i16 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The pointer may point to @total.
; CHECK: @aliased
; CHECK: b1:
; CHECK: store i16 {{.*}}, ptr @total
; CHECK: br i1
define void @aliased(ptr %p, i16 %n) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  %old = load i16, ptr %p
  store i16 %old, ptr @total
  %next = add nsw i16 %i, 1
  %more = icmp slt i16 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
