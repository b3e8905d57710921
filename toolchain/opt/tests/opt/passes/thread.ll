; PASSES: thread simplify dead-code cfg

declare void @work()
declare void @after()

; The flag disappears: each way in goes straight to where it would lead.
; CHECK: @flag
; CHECK-NOT: phi
; CHECK: call void @work
; CHECK-NEXT: call void @after
define void @flag(i1 %c) {
  br i1 %c, label %found, label %join
found:
  call void @work()
  br label %join
join:
  %flag = phi i16 [ 1, %found ], [ 0, %0 ]
  %set = icmp ne i16 %flag, 0
  br i1 %set, label %yes, label %no
yes:
  call void @after()
  ret void
no:
  ret void
}
