; PASSES: order

; CHECK: define void @callee
; CHECK: define void @caller
; CHECK: define void @stranger
define void @caller() {
  call void @callee()
  ret void
}

define void @stranger() {
  ret void
}

define void @callee() {
  ret void
}
