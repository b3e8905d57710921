; PASSES: idioms simplify dead-code cfg

@a = global [100 x i16] zeroinitializer

; CHECK: @fill
; CHECK-NEXT: b0:
; CHECK-NEXT: @llvm.memset.p0.i32(ptr @a, i8 0, i32 200, i1 false)
; CHECK-NEXT: ret i16 100
define i16 @fill() {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i16, ptr @a, i16 %i
  store i16 0, ptr %at
  %next = add nsw i16 %i, 1
  %more = icmp slt i16 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret i16 %next
}

; The two may overlap so that the loop repeats a pattern. Then the loop still runs.
; CHECK: @copy
; CHECK: icmp uge i32
; CHECK: @llvm.memmove
; CHECK: store i8
define void @copy(ptr %to, ptr %from, i16 %n) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr i8, ptr %from, i16 %i
  %target = getelementptr i8, ptr %to, i16 %i
  %v = load i8, ptr %source
  store i8 %v, ptr %target
  %next = add nsw i16 %i, 1
  %more = icmp slt i16 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: @volatile
; CHECK: store volatile
define void @volatile(i16 %n) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i16, ptr @a, i16 %i
  store volatile i16 0, ptr %at
  %next = add nsw i16 %i, 1
  %more = icmp slt i16 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
