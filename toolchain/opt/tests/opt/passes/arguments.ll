; PASSES: arguments

; CHECK: define internal void @put(ptr %a0)
; CHECK: store i16 5, ptr %a0
define internal i16 @put(i16 %unused, i16 %always_five, ptr %p) {
  store i16 %always_five, ptr %p
  ret i16 0
}

; CHECK: define internal void @address_taken(i16 %a0)
define internal void @address_taken(i16 %unused) {
  ret void
}

; CHECK: call void @put(ptr %a0)
define ptr @caller(ptr %p, i16 %x) {
  call i16 @put(i16 %x, i16 5, ptr %p)
  call i16 @put(i16 1, i16 5, ptr null)
  call void @address_taken(i16 1)
  ret ptr @address_taken
}
