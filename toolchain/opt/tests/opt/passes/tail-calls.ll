; PASSES: tail-calls

declare i16 @next(ptr)

; CHECK: @last
; CHECK: tail call
define i16 @last(ptr %p) {
  %r = call i16 @next(ptr %p)
  ret i16 %r
}

; CHECK: @lends_its_frame
; CHECK-NOT: tail call
define i16 @lends_its_frame() {
  %x = alloca i16
  %r = call i16 @next(ptr %x)
  ret i16 %r
}
