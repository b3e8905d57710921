declare void @use(ptr)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)

; The two arrays take turns in one place, and the third overlaps both in time.
; CHECK: shared_room:
; CHECK-NEXT: SUB SP, #50
define void @shared_room() {
  %first = alloca [30 x i8], align 1
  %second = alloca [40 x i8], align 1
  %throughout = alloca [10 x i8], align 1
  call void @llvm.lifetime.start.p0(i64 30, ptr %first)
  call void @llvm.lifetime.start.p0(i64 10, ptr %throughout)
  call void @use(ptr %first)
  call void @llvm.lifetime.end.p0(i64 30, ptr %first)
  call void @llvm.lifetime.start.p0(i64 40, ptr %second)
  call void @use(ptr %second)
  call void @use(ptr %throughout)
  call void @llvm.lifetime.end.p0(i64 10, ptr %throughout)
  call void @llvm.lifetime.end.p0(i64 40, ptr %second)
  ret void
}

; `kept` is alive around the back edge, and so while `brief` is, although it starts later in the text.
; CHECK: alive_around_a_loop:
; CHECK: SUB SP, #20
define void @alive_around_a_loop(ptr %flag) {
entry:
  %brief = alloca [10 x i8], align 1
  %kept = alloca [10 x i8], align 1
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(i64 10, ptr %brief)
  call void @use(ptr %brief)
  call void @llvm.lifetime.end.p0(i64 10, ptr %brief)
  %value = load i8, ptr %flag
  %done = icmp eq i8 %value, 0
  br i1 %done, label %exit, label %again
again:
  call void @llvm.lifetime.start.p0(i64 10, ptr %kept)
  call void @use(ptr %kept)
  br label %loop
exit:
  ret void
}
