; PASSES: simplify dead-code cfg

@table = internal constant [3 x i16] [i16 10, i16 20, i16 30]
@things = global [100 x [12 x i8]] zeroinitializer
declare void @use(i16)

; Constants reach through tables, branches and phis in one run.
; CHECK: @constants
; CHECK-NEXT: b0:
; CHECK-NEXT: ret i16 21
define i16 @constants(i16 %x) {
  %v = load i16, ptr getelementptr (i16, ptr @table, i32 1)
  %c = icmp eq i16 %v, 20
  br i1 %c, label %yes, label %join
yes:
  br label %join
join:
  %p = phi i16 [ %v, %yes ], [ %x, %0 ]
  %r = add i16 %p, 1
  ret i16 %r
}

; CHECK: @numbering
; CHECK: mul i16
; CHECK-NOT: mul
; CHECK: shl i16 %v0, 1
define i16 @numbering(i16 %a, i16 %b) {
  %x = mul i16 %a, %b
  %y = mul i16 %b, %a
  %r = add i16 %x, %y
  ret i16 %r
}

; A sum that may wrap is not replaced by one that promises not to.
; CHECK: @promises
; CHECK: add nsw i16
; CHECK: add i16
define i16 @promises(i16 %a, i16 %b) {
  %x = add nsw i16 %a, %b
  call void @use(i16 %x)
  %y = add i16 %a, %b
  ret i16 %y
}

; After the test, the signed 32-bit division is an unsigned 16-bit one.
; CHECK: @ranges
; CHECK: udiv i16 %a0, 10
define i32 @ranges(i16 %x) {
  %c = icmp sgt i16 %x, 0
  br i1 %c, label %yes, label %no
yes:
  %wide = sext i16 %x to i32
  %q = sdiv i32 %wide, 10
  ret i32 %q
no:
  ret i32 0
}

; CHECK: @displacement
; CHECK: sext i16 %a1 to i32
; CHECK: getelementptr i8, ptr %a0
; CHECK-NEXT: getelementptr i8, ptr {{.*}}, i32 6
define i16 @displacement(ptr %p, i16 %i) {
  %j = add nsw i16 %i, 3
  %at = getelementptr inbounds i16, ptr %p, i16 %j
  %v = load i16, ptr %at
  ret i16 %v
}

; Within a small object, an index times 12 is a 16-bit product with a scale of 4.
; CHECK: @short_index
; CHECK: mul nsw i16 %a0, 3
; CHECK-NOT: mul
define ptr @short_index(i16 %i) {
  %at = getelementptr inbounds [12 x i8], ptr @things, i16 %i
  ret ptr %at
}

; CHECK: @unknown_object
; CHECK: mul nsw i32
define ptr @unknown_object(ptr %p, i16 %i) {
  %at = getelementptr inbounds [12 x i8], ptr %p, i16 %i
  ret ptr %at
}

; Adding zero would turn -0 into 0, so it stays.
; CHECK: @floats
; CHECK: fadd float
; CHECK-NEXT: fmul float {{.*}}, 0x3FD0000000000000
define float @floats(float %x) {
  %a = fadd float %x, 0.0
  %b = fdiv float %a, 4.0
  ret float %b
}

; Tests that are there to detect an overflow are kept.
; CHECK: @overflow_test
; CHECK: add nsw i16 %a0, 1
; CHECK-NEXT: icmp sgt i16 %v0, 0
define i1 @overflow_test(i16 %x) {
  %next = add nsw i16 %x, 1
  %positive = icmp sgt i16 %next, 0
  ret i1 %positive
}

; The index of a ring is never negative, so its remainder is a mask.
; CHECK: @ring
; CHECK: and i16 {{.*}}, 7
; CHECK-NOT: srem
define void @ring() {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %wrapped, %loop ]
  call void @use(i16 %i)
  %next = add nsw i16 %i, 1
  %wrapped = srem i16 %next, 8
  br label %loop
}
