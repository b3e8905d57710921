; PASSES: promote simplify dead-code

declare void @use(ptr)

; CHECK: @variable
; CHECK-NOT: alloca
; CHECK: phi i16 [ 1, %b0 ], [ 2, %b1 ]
define i16 @variable(i1 %c) {
  %x = alloca i16
  store i16 1, ptr %x
  br i1 %c, label %set, label %end
set:
  store i16 2, ptr %x
  br label %end
end:
  %v = load i16, ptr %x
  ret i16 %v
}

; A struct that is copied in is loaded only where it is used.
; CHECK: @copied
; CHECK-NEXT: b0:
; CHECK-NEXT: getelementptr inbounds i8, ptr %a0, i32 2
; CHECK-NEXT: load i32
; CHECK-NEXT: ret i32
define i32 @copied(ptr %from) {
  %s = alloca { i16, i32 }
  call void @llvm.memcpy.p0.p0.i32(ptr %s, ptr %from, i32 6, i1 false)
  %field = getelementptr { i16, i32 }, ptr %s, i32 0, i32 1
  %v = load i32, ptr %field
  ret i32 %v
}

; CHECK: @union
; CHECK-NEXT: b0:
; CHECK-NEXT: ret i16 16256
define i16 @union() {
  %u = alloca float
  store float 1.0, ptr %u
  %high = getelementptr i8, ptr %u, i32 2
  %v = load i16, ptr %high
  ret i16 %v
}

; CHECK: @kept
; CHECK: alloca
; CHECK: alloca
define void @kept() {
  %escapes = alloca i16
  %volatile = alloca i16
  store volatile i16 1, ptr %volatile
  call void @use(ptr %escapes)
  ret void
}
