; PASSES: resize-counters simplify dead-code

; CHECK: @long
; CHECK: phi i16
; CHECK-NOT: phi
; CHECK: icmp slt i16 {{.*}}, 1000
define void @long(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %p
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 1000
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: @char
; CHECK: phi i16
; CHECK-NOT: zext
define void @char(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %wide = zext i8 %i to i16
  store volatile i16 %wide, ptr %p
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 200
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: @too_far
; CHECK: phi i32
define void @too_far(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %p
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 70000
  br i1 %more, label %loop, label %done
done:
  ret void
}
