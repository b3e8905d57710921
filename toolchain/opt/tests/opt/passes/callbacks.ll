; PASSES: callbacks prune

define void @first() {
  ret void
}

define void @second() {
  ret void
}

define internal void @repeat(ptr %callback) {
  call void %callback()
  call void @repeat(ptr %callback)
  ret void
}

; CHECK: define void @caller
; CHECK: call void @repeat.first(
; CHECK: call void @repeat.second(
; CHECK: define internal void @repeat.first
; CHECK: call void @first()
; CHECK: call void @repeat.first(
define void @caller() {
  call void @repeat(ptr @first)
  call void @repeat(ptr @second)
  ret void
}
