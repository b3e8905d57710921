; PASSES: effects

; CHECK: @square({{.*}} memory(none)
define i16 @square(i16 %x) {
  %r = mul i16 %x, %x
  ret i16 %r
}

; CHECK: @peek({{.*}} memory(read)
define i16 @peek(ptr %p) {
  %r = load i16, ptr %p
  ret i16 %r
}

; CHECK: @poll(ptr %a0) nounwind noimplicitfloat {
define i16 @poll(ptr %p) {
  %r = load volatile i16, ptr %p
  ret i16 %r
}

; CHECK: @hang() nounwind noreturn noimplicitfloat {
define void @hang() {
  br label %loop
loop:
  br label %loop
}
