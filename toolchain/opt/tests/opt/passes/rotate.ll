; PASSES: rotate simplify dead-code cfg

declare void @use(i16)

; CHECK: @count
; CHECK: icmp sgt i16 %a0, 0
; CHECK: call void @use
; CHECK-NEXT: add
; CHECK-NEXT: icmp slt
; CHECK-NEXT: br i1 {{.*}}, label %b1, label %b2
define void @count(i16 %n) {
entry:
  br label %test
test:
  %i = phi i16 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i16 %i, %n
  br i1 %more, label %body, label %done
body:
  call void @use(i16 %i)
  %next = add nsw i16 %i, 1
  br label %test
done:
  ret void
}
