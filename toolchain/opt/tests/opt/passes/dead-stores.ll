; PASSES: dead-stores

@g = global i16 0

; CHECK: @overwritten
; CHECK-NEXT: b0:
; CHECK-NEXT: store i16 2
; CHECK-NEXT: load i16
; CHECK-NEXT: store volatile i16 3
; CHECK-NEXT: store i16 4
define i16 @overwritten(ptr %p) {
  store i16 1, ptr @g
  store i16 2, ptr @g
  %v = load i16, ptr %p
  store volatile i16 3, ptr @g
  store i16 4, ptr @g
  ret i16 %v
}

; A loop that never ends keeps its store: the display may be reading it.
; CHECK: @forever
; CHECK: store i16 5
define void @forever() {
  br label %loop
loop:
  store i16 5, ptr @g
  br label %loop
}

; CHECK: @local
; CHECK-NOT: store
define void @local(i32 %i) {
  %array = alloca [8 x i8]
  %at = getelementptr i8, ptr %array, i32 %i
  store i8 1, ptr %at
  ret void
}
