; PASSES: prune

module asm "JMP named_in_assembly"

; CHECK-NOT: @unused
; CHECK: @needed =
; CHECK-NOT: @unused
; CHECK: define internal void @named_in_assembly
; CHECK-NOT: @unused
@unused = internal global ptr @unused_too
@needed = internal global i16 1
@root = global ptr @needed

define internal void @unused_too() {
  call void @unused_too()
  ret void
}

define internal void @named_in_assembly() {
  ret void
}
