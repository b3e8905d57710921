; PASSES: structs promote simplify dead-code

%point = type { i16, i16 }
declare void @keep(ptr)

; CHECK: define internal i32 @swapped(i16 %a0, i16 %a1)
; CHECK-NOT: load
; CHECK: ret i32
define internal void @swapped(ptr sret(%point) %result, ptr byval(%point) %p) {
  %x = load i16, ptr %p
  %at_y = getelementptr i8, ptr %p, i32 2
  %y = load i16, ptr %at_y
  store i16 %y, ptr %result
  %result_y = getelementptr i8, ptr %result, i32 2
  store i16 %x, ptr %result_y
  ret void
}

; CHECK: define internal void @needs_memory(ptr byval
define internal void @needs_memory(ptr byval(%point) %p) {
  call void @keep(ptr %p)
  ret void
}

; CHECK: define i16 @caller(
; CHECK-NOT: alloca
; CHECK: call i32 @swapped(i16
; CHECK: trunc i32
define i16 @caller(ptr %p) {
  %result = alloca %point
  call void @swapped(ptr sret(%point) %result, ptr byval(%point) %p)
  call void @needs_memory(ptr byval(%point) %p)
  %x = load i16, ptr %result
  ret i16 %x
}
