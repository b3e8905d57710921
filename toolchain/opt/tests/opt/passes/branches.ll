; PASSES: branches simplify dead-code cfg

declare void @digit()

; CHECK: @range
; CHECK-NEXT: b0:
; CHECK-NEXT: add i16 %a0, -48
; CHECK-NEXT: icmp ult i16 %v0, 10
; CHECK-NOT: icmp
define void @range(i16 %c) {
  %low = icmp sge i16 %c, 48
  br i1 %low, label %second, label %no
second:
  %high = icmp sle i16 %c, 57
  br i1 %high, label %yes, label %no
yes:
  call void @digit()
  br label %no
no:
  ret void
}

; CHECK: @minimum
; CHECK: select i1 %v0, i16 %a0, i16 %a1
define i16 @minimum(i16 %a, i16 %b) {
  %less = icmp slt i16 %a, %b
  br i1 %less, label %first, label %join
first:
  br label %join
join:
  %r = phi i16 [ %a, %first ], [ %b, %0 ]
  ret i16 %r
}
