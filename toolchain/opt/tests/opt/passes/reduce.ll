; PASSES: simplify reduce simplify dead-code

; CHECK: @column
; CHECK: phi ptr [ %a0, %b0 ]
; CHECK-NOT: mul
; CHECK: getelementptr i8, ptr {{.*}}, i32 10
define void @column(ptr %p, i16 %n) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr [10 x i8], ptr %p, i16 %i
  store i16 %i, ptr %at
  %next = add nsw i16 %i, 1
  %more = icmp slt i16 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; An index that may wrap does not move steadily.
; CHECK: @wraps
; CHECK-NOT: phi ptr
define void @wraps(ptr %p, i16 %n, i16 %k) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  %sum = add i16 %i, %k
  %wide = zext i16 %sum to i32
  %at = getelementptr [10 x i8], ptr %p, i32 %wide
  store i16 %i, ptr %at
  %next = add nsw i16 %i, 1
  %more = icmp slt i16 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
