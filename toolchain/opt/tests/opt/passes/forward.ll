; PASSES: forward

@hidden = internal global i16 0
@shared = global i16 0

; A pointer cannot reach a private variable whose address is never taken.
; CHECK: @through_pointer
; CHECK: load i16, ptr @shared
; CHECK-NEXT: add i16 %a1, %v0
define i16 @through_pointer(ptr %p, i16 %x) {
  store i16 %x, ptr @hidden
  store i16 %x, ptr @shared
  store i16 0, ptr %p
  %a = load i16, ptr @hidden
  %b = load i16, ptr @shared
  %r = add i16 %a, %b
  ret i16 %r
}

; CHECK: @paths
; CHECK: phi i16 [ 1, %b0 ], [ 2, %b1 ]
; CHECK-NOT: load
define i16 @paths(i1 %c) {
  store i16 1, ptr @shared
  br i1 %c, label %set, label %end
set:
  store i16 2, ptr @shared
  br label %end
end:
  %v = load i16, ptr @shared
  ret i16 %v
}

; CHECK: @volatile
; CHECK: load volatile
; CHECK: load volatile
define i16 @volatile() {
  %a = load volatile i16, ptr @shared
  %b = load volatile i16, ptr @shared
  ret i16 %b
}

; A store to a device may fill the buffer that it was told of.
; CHECK: @device
; CHECK: load i8, ptr %s0
define i8 @device() {
  %buffer = alloca i8
  store volatile ptr %buffer, ptr inttoptr (i32 126720 to ptr)
  store i8 0, ptr %buffer
  store volatile i8 1, ptr inttoptr (i32 126724 to ptr)
  %v = load i8, ptr %buffer
  ret i8 %v
}

; Whichever pointer arrives, what it points to is known.
; CHECK: @either_pointer
; CHECK: phi i8 [ 1, %b0 ], [ 2, %b1 ]
; CHECK-NOT: load
define i8 @either_pointer(ptr %p, i1 %c) {
  store i8 1, ptr %p
  br i1 %c, label %step, label %end
step:
  %next = getelementptr i8, ptr %p, i32 1
  store i8 2, ptr %next
  br label %end
end:
  %at = phi ptr [ %p, %0 ], [ %next, %step ]
  %v = load i8, ptr %at
  ret i8 %v
}
