; PASSES: drop-borrowed

; CHECK-NOT: @helper
; CHECK: declare void @lent()
define internal void @helper() {
  ret void
}

define available_externally void @lent() {
  call void @helper()
  ret void
}

@pointer = global ptr @lent
