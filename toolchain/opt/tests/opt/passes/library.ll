; PASSES: library

@hello = private constant [7 x i8] c"hello\0A\00"
declare i16 @printf(ptr, ...)
declare i32 @strlen(ptr)
declare ptr @memset(ptr, i16, i32)

; The second printf's count is wanted, so it stays.
; CHECK: c"hello"
; CHECK: call i16 @puts
; CHECK: call void @llvm.memset.p0.i32(ptr %a0, i8 1, i32 6
; CHECK: call i16 (ptr, ...) @printf
define i16 @calls(ptr %p) {
  call i16 (ptr, ...) @printf(ptr @hello)
  %len = call i32 @strlen(ptr @hello)
  call ptr @memset(ptr %p, i16 257, i32 %len)
  %count = call i16 (ptr, ...) @printf(ptr @hello)
  ret i16 %count
}

declare double @floor(double)
declare i16 @fprintf(ptr, ptr, ...)

; CHECK: call i16 @fputs(ptr @hello, ptr %a0)
; CHECK: call float @floorf(float %a1)
; CHECK-NEXT: fpext
define double @others(ptr %stream, float %x) {
  call i16 (ptr, ptr, ...) @fprintf(ptr %stream, ptr @hello)
  %wide = fpext float %x to double
  %whole = call double @floor(double %wide)
  ret double %whole
}
