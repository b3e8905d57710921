; PASSES: count-down simplify dead-code

; CHECK: @repeat
; CHECK: phi i16 [ 500, %b0 ]
; CHECK: add {{.*}}, -1
; CHECK-NEXT: icmp ne i16 {{.*}}, 0
define void @repeat(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i16 0, ptr %p
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 500
  br i1 %more, label %loop, label %done
done:
  ret void
}

; With no test before it, the loop runs once even if n is not positive.
; CHECK: @at_least_once
; CHECK: select
; CHECK: icmp ne i16 {{.*}}, 0
define void @at_least_once(ptr %p, i16 %n) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  store volatile i16 0, ptr %p
  %next = add nsw i16 %i, 1
  %more = icmp slt i16 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
