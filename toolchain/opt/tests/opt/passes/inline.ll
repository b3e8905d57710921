; PASSES: inline prune

define internal i16 @once(ptr byval(i16) %copy) {
  store i16 7, ptr %copy
  ret i16 1
}

define weak i16 @replaceable() {
  ret i16 2
}

define i16 @refuses() noinline {
  ret i16 3
}

; The callee still gets its own copy of a struct.
; CHECK-NOT: @once
; CHECK: @caller
; CHECK: @llvm.memcpy.p0.p0.i32(ptr %s0, ptr %a0, i32 2
; CHECK: store i16 7, ptr %s0
; CHECK: call i16 @replaceable
; CHECK: call i16 @refuses
define void @caller(ptr %p) {
  call i16 @once(ptr byval(i16) %p)
  call i16 @replaceable()
  call i16 @refuses()
  ret void
}
